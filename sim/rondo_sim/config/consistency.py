"""Refusals of robots that do not go together, in any task."""

from itertools import chain

from rondo_core.errors import RondoError
from rondo_core.rules import BLUE, RED
from rondo_core.settings import suggest
from rondo_sim.config.world import WorldConfig
from rondo_sim.robots.loading import is_robot, load_robot, shipped_robots


def check_dynamics(scenario: WorldConfig) -> None:
    if scenario.sensors.delay[1] >= scenario.senses.timeout:
        raise ValueError("sensors.delay must stay below senses.timeout, or nothing is ever sensed")
    for key, team in (("dynamics", scenario.side), ("opponent_dynamics", 1 - scenario.side)):
        if not (file := getattr(scenario, key)):
            continue
        if file.robot not in (bodies := [robot.name for robot in scenario.kit(team)]):
            raise ValueError(f"{key} is for the robot {file.robot}, and that side has {', '.join(bodies)}")
        if misfit := file.misfit(scenario.kit(team)[bodies.index(file.robot)]):
            raise ValueError(f"{key}: {misfit}")
        if scenario.robot.planar:
            raise ValueError(f"{key} needs real wheels; set robot.planar to false")
        if max(file.ranges.sensor_delay or [0]) >= scenario.senses.timeout:
            raise ValueError(f"{key}: sensor_delay must stay below senses.timeout, or nothing is ever sensed")


def check_bodies(scenario: WorldConfig) -> None:
    usual = load_robot(scenario.robot)
    if scenario.robot.planar and (not usual.drive.can_be_planar or scenario.robot.mjcf):
        raise ValueError("robot.planar stands for a robot on wheels, with no other model; set it to false")
    for name in sorted({*scenario.bodies.blue, *scenario.bodies.red} - {scenario.robot.name}):
        if not is_robot(name):
            raise ValueError(f"bodies: no robot '{name}'; {suggest(name, shipped_robots())}")
        other = load_robot(scenario.choice(name))
        if usual.planar != other.planar or not all(
            each.drive.can_be_planar if each.planar else each.drive.mixes for each in (usual, other)
        ):
            raise ValueError(
                f"bodies: only plain wheels, omni wheels or planar bodies mix, so {name} cannot play with {usual.name}"
                + "; set robot.planar" * (usual.drive.can_be_planar and other.drive.can_be_planar)
            )
        if other.control_rate != usual.control_rate:
            raise ValueError(f"bodies: {name} is controlled at another rate than {usual.name}")
    kits = [scenario.kit(team) for team in (BLUE, RED)]
    if len({each.name for each in chain(*kits)}) < len({each.spec for each in chain(*kits)}):
        raise ValueError("bodies: two different specs have the same name; give each its own")
    if any(len({each.holonomic for each in kit}) > 1 for kit in kits):
        raise ValueError("bodies: teammates take one kind of command, so omni wheels and others need a side each")
    if scenario.sensors.lidar:
        require_lidars(scenario, scenario.side)
    if scenario.camera and kits[scenario.side][0].holonomic:
        raise ValueError("a robot with a camera must turn to look round, and one on omni wheels never does")
    if scenario.camera and set(scenario.kit(scenario.side)) != {
        usual.faster(scenario.opponent_speed if scenario.side else 1.0)
    }:
        raise ValueError("bodies: a team with cameras has one body, which robot.name gives; leave its own out")


def require_lidars(scenario: WorldConfig, team: int) -> None:
    if bare := [robot.name for robot in scenario.kit(team) if not robot.lidar]:
        raise RondoError(f"sensors.lidar: the spec of {bare[0]} has no `lidar`; add one there, or leave this out")
