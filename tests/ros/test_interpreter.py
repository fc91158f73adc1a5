"""What the launch files do before a node starts, from a Python that has no Rondo. `ros2 launch` is not needed."""

import ast
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from ament_index_python import get_package_prefix, get_package_share_directory

LAUNCH = Path(get_package_share_directory("rondo_ros"), "launch")
EXECUTABLES = Path(get_package_prefix("rondo_ros"), "lib", "rondo_ros")
SOURCE = Path(__file__).parents[2]
ASK = """
import json, pathlib, runpy, sys
try:
    print(json.dumps(runpy.run_path(sys.argv[1])["ask_planner"](pathlib.Path(sys.argv[2]), **json.load(sys.stdin))))
except RuntimeError as error:
    print(json.dumps(str(error)))
"""


def environment(folder: Path, *hidden: str, rondo: bool = True) -> Path:
    """The python of a new virtual environment. With `rondo`, it has this one's packages, but for the `hidden`."""
    venv.create(folder, symlinks=True)
    if rondo:
        lines = [f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"]
        lines += [f"import sys; sys.modules[{name!r}] = None" for name in hidden]
        (next(folder.glob("lib/*/site-packages")) / "rondo.pth").write_text("\n".join(lines))
    return folder / "bin" / "python"


class Computer:
    """Its system's Python has no pydantic, and built the workspace."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.system = folder, environment(folder / "usr", rondo=False)
        self.executables = shutil.copytree(EXECUTABLES, folder / "rondo" / "install" / "lib" / "rondo_ros")
        self.built_with(self.system)

    def built_with(self, python: object) -> None:
        script = (EXECUTABLES / "planner").read_text().partition("\n")[2]
        (self.executables / "planner").write_text(f"#!{python}\n{script}")

    def variables(self, **more: object) -> dict[str, str]:
        inherited = {
            key: value for key, value in os.environ.items() if not key.startswith(("VIRTUAL", "CONDA", "RONDO"))
        }
        return inherited | {key: str(value) for key, value in ({"PATH": self.system.parent} | more).items()}

    def ask(self, launch_file: str, arguments: dict | None = None, **variables: object):
        """The Python that was chosen and its answer, or the message of the failure."""
        request = {"arguments": arguments, "folder": str(self.folder)} if arguments else {}
        run = subprocess.run(
            [self.system, "-c", ASK, LAUNCH / "interpreter.py", self.executables],
            input=json.dumps({"launch_file": launch_file} | request, default=str),
            env=self.variables(**variables),
            cwd=self.folder,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )
        return json.loads(run.stdout)


@pytest.fixture
def computer(tmp_path):
    return Computer(tmp_path / "my lab")


def test_the_launch_files_import_only_the_standard_library_and_ros():
    imported = set()
    for path in LAUNCH.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {each.name for each in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    packages = {name.partition(".")[0] for name in imported}
    assert packages - sys.stdlib_module_names == {"ament_index_python", "launch", "launch_ros"}


def test_the_plan_comes_from_the_activated_environment(computer, policy):
    python = environment(computer.folder / "rondo env")
    computer.built_with(sys.executable)
    arguments = {"policy": policy, "namespace": "blue1", "logs": "2027 fußball"}
    chosen, nodes = computer.ask("robot", arguments, VIRTUAL_ENV=python.parents[1])
    assert chosen == str(python)
    assert [(node["executable"], node["namespace"]) for node in nodes] == [("watchdog", "/blue1"), ("policy", "/blue1")]
    assert json.loads(Path(nodes[0]["parameters"]).read_bytes())["/**"]["ros__parameters"]["logs"] == "2027 fußball"


@pytest.mark.parametrize("quote", ["", '"'])
def test_an_environment_that_built_the_workspace_need_not_be_activated(computer, quote):
    python = environment(computer.folder / "rondo env")
    computer.built_with(f"{quote}{python}{quote}")
    unrelated = environment(computer.folder / "other", rondo=False)
    chosen, arguments = computer.ask("sim", VIRTUAL_ENV=unrelated.parents[1])
    assert chosen == str(python)
    assert arguments["logs"] == {"default_value": "runs/matches", "description": "The folder for match logs."}


def test_nor_need_the_checkouts_own(computer):
    python = environment(computer.folder / "rondo" / ".venv")
    shutil.copytree(SOURCE / "deploy_ros", computer.folder / "rondo" / "deploy_ros")
    assert computer.ask("team")[0] == str(python)


def test_the_systems_colcon_builds_for_the_activated_environment(computer):
    python = environment(computer.folder / "rondo env")
    source = shutil.copytree(SOURCE / "deploy_ros", computer.folder / "deploy_ros")
    install = ["install", "--prefix", computer.folder / "new", "--single-version-externally-managed", "--record=files"]
    variables = computer.variables(VIRTUAL_ENV=python.parents[1])
    subprocess.run([sys.executable, "setup.py", *install], cwd=source, env=variables, capture_output=True, check=True)
    computer.executables = computer.folder / "new" / "lib" / "rondo_ros"
    assert computer.ask("robot")[0] == str(python)


@pytest.mark.parametrize(("hidden", "reason"), [("rclpy", "rclpy does not load"), ("rondo_sim", "whole of Rondo")])
def test_a_python_that_could_not_run_the_nodes_is_passed_over(computer, policy, hidden, reason):
    partial = environment(computer.folder / "partial", hidden)
    computer.built_with(sys.executable)
    assert computer.ask("sim", {"policy": policy}, VIRTUAL_ENV=partial.parents[1])[0] == sys.executable
    assert reason in computer.ask("sim", {"policy": policy}, RONDO_PYTHON=partial)


def test_it_says_so_if_no_python_has_rondo(computer):
    message = computer.ask("robot")
    assert message.startswith("found no Python that has Rondo and ROS; activate")
    assert f"\n    {computer.system}: ModuleNotFoundError: No module named" in message
    assert "nowhere: No such file" in computer.ask("robot", RONDO_PYTHON="/nowhere")


def test_bad_input_keeps_its_own_message(computer, policy):
    arguments = {"policy": policy, "namespace": "blue1", "profile": "turtlebot"}
    message = computer.ask("robot", arguments, RONDO_PYTHON=sys.executable)
    assert message.startswith("no profile 'turtlebot' is shipped") and "\n" not in message
