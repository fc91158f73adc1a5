"""Which nodes each launch file starts, and their parameter files. Bad input is refused before any starts."""

import json
from dataclasses import dataclass
from pathlib import Path

from rondo_core.atomic import replacing
from rondo_core.errors import RondoError
from rondo_core.settings import validate
from rondo_ros.config.deployment import Deployment
from rondo_ros.config.options import ARGUMENTS, Options
from rondo_ros.platforms.registry import platform_class

ONE_ROBOT = ("robot", "op3", "excite")


@dataclass(frozen=True)
class PlannedNode:
    executable: str
    namespace: str
    parameters: Path


def plan(launch_file: str, arguments: dict[str, str], folder: Path) -> list[PlannedNode]:
    """An empty argument means its default. The parameter file is written in `folder`."""
    namespace = arguments.get("namespace", "").strip("/") or ("blue1" if launch_file in ("op3", "excite") else "")
    given = {name: value for name, value in {**arguments, "namespace": namespace}.items() if value}
    fixed = {"excite": {"excite": True}, "sim": {"simulated": True}}.get(launch_file, {})
    options = validate(Options, given | fixed, f"{launch_file}.launch.py")
    if launch_file == "team" and not options.roster:
        raise RondoError("team.launch.py needs roster:=FILE")
    if launch_file == "robot" and not namespace:
        raise RondoError("robot.launch.py needs namespace:=NAME, the robot's name, such as blue1")
    if options.speed != 1 and not options.use_sim_time:
        raise RondoError("a speed other than 1 needs use_sim_time:=true")
    if options.plant and not Path(options.plant).expanduser().is_file():
        raise RondoError(f"plant: there is no file {options.plant}")
    deployment = Deployment(options)
    deployment.pose_sources()
    roster = deployment.roster

    if launch_file == "op3":
        deployment.lineup.spec(namespace).require_robot("op3", deployment.lineup.policy(namespace).path)
    if launch_file in ONE_ROBOT:
        robots, others = [namespace], []
    else:
        robots = [robot.name for robot in deployment.lineup.driven if launch_file == "sim" or not robot.onboard]
        others = ["recorder", "referee"]
    for name in robots:
        platform = platform_class(deployment, name)
        if options.excite:
            platform.routine_class(deployment.hardware(name), options)
    commands = [deployment.hardware(name).profile.command.resolve(name) for name in robots]
    shared = next((topic for topic in commands if commands.count(topic) > 1), None)
    if others and not options.roster:
        values = roster.model_dump(mode="json", exclude_unset=True) | {"referee": True, "namespaced": bool(shared)}
        options = options.model_copy(update={"roster": str(_write(folder / "roster.yaml", values))})
    elif others and not roster.referee:
        raise RondoError(f"{options.roster}: 'referee: false' is for robot.launch.py; this starts a referee")
    elif shared:
        raise RondoError(
            f"{options.roster}: several robots would take commands on {shared}; "
            "set 'namespaced: true', and remap each real driver's topics to go under its robot's name"
        )

    values = options.model_dump(include={*ARGUMENTS[launch_file], *fixed})
    parameters = _write(folder / "parameters.yaml", {"/**": {"ros__parameters": values}})
    nodes = [PlannedNode(node, f"/{name}", parameters) for name in robots for node in ("watchdog", "policy")]
    others += ["simulator"] * bool(launch_file == "sim" or options.plant)
    return nodes + [PlannedNode(node, "/", parameters) for node in others]


def _write(path: Path, values: dict) -> Path:
    # JSON is YAML with every string quoted, so that ROS cannot take the folder "2027" for a number.
    with replacing(path) as draft:
        draft.write_text(json.dumps(values, indent=2, ensure_ascii=False), encoding="utf-8")
    return path
