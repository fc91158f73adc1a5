"""The executable that answers the launch files, which cannot import Rondo: JSON in, and one line of JSON out.

A request has `launch_file`, and is answered with that file's arguments. With `arguments` and a `folder` too, it is
answered with the nodes to start. Where this Python lacks what they need, it fails, and the launch tries another.
"""

import json
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rondo_core.errors import RondoError
from rondo_ros.config.options import ARGUMENTS, Options


def main() -> None:
    request = json.load(sys.stdin)
    try:
        reply = {"answer": _nodes(**request) if "arguments" in request else _arguments(**request)}
    except RondoError as error:
        reply = {"error": str(error)}
    print(json.dumps(reply))


def _arguments(launch_file: str) -> Any:
    fields = {name: Options.model_fields[name] for name in ARGUMENTS[launch_file]}
    return {
        name: {"default_value": str(each.default), "description": each.description} for name, each in fields.items()
    }


def _nodes(launch_file: str, arguments: dict[str, str], folder: str) -> Any:
    from rondo_ros.plan import plan  # It is slow to import, and the arguments do without it.

    try:
        import_module("rclpy")
    except ImportError as error:
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        cause = str(error).partition("\n")[0]
        sys.exit(
            f"rclpy does not load in this Python {version} ({cause}); "
            "make the environment with ROS's own `python3 -m venv --system-site-packages`"
        )
    nodes = plan(launch_file, arguments, Path(folder))
    if any(node.executable == "simulator" for node in nodes) and not find_spec("rondo_sim"):
        sys.exit("it has only what a robot needs, and the simulator needs the whole of Rondo")
    return [vars(node) | {"parameters": str(node.parameters)} for node in nodes]
