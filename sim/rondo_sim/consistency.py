"""Refusals of a scenario whose parts do not go together."""

from itertools import chain
from typing import TYPE_CHECKING

from rondo_core.rules import BLUE, RED, OwnRules, PursuitRules, SoccerRules
from rondo_core.settings import suggest
from rondo_sim.robot import is_robot, load_robot, shipped_robots

if TYPE_CHECKING:
    from rondo_sim.scenario import Scenario


def require_consistent(scenario: "Scenario") -> None:
    _check_legs(scenario)
    _check_bodies(scenario)
    _check_swarm(scenario)
    _check_dynamics(scenario)
    if scenario.solo and (scenario.teams != (1, 0) or scenario.side == RED or scenario.arena.obstacles):
        raise ValueError(f"{scenario.game.name} is for one robot on an open floor; leave teams, team and arena out")
    own = isinstance(scenario.game, OwnRules)
    if own and scenario.camera:
        raise ValueError("a game of your own is played from motion capture; leave camera out")
    if not scenario.teams[RED] and not scenario.solo and (not (scenario.pitch or own) or scenario.side == RED):
        raise ValueError("teams: red needs at least 1 robot, unless blue plays soccer into an empty goal")
    scenario.pitch  # noqa: B018 - It refuses an arena that it does not fit.
    if scenario.sensors.delay[1] >= scenario.senses.timeout:
        raise ValueError("sensors.delay must stay below senses.timeout, or nothing is ever sensed")


def _check_legs(scenario: "Scenario") -> None:
    name, legs = (robot := load_robot(scenario.robot)).name, robot.legs
    if scenario.solo and not legs:
        raise ValueError(f"{scenario.game.name} is for a robot on legs, and {name} has none; set robot.name to op3")
    if legs and not (scenario.solo or isinstance(scenario.game, SoccerRules)):
        raise ValueError(f"{scenario.game.name} is played on wheels, and {name} has legs; try soccer, walk or getup")
    if scenario.solo and scenario.camera:
        raise ValueError(f"{scenario.game.name} has nothing to look at; leave camera out")
    if legs and scenario.opponent_speed != 1:
        raise ValueError(f"opponent_speed changes the speed of wheels, and {name} has none; leave it out")


def _check_swarm(scenario: "Scenario") -> None:
    robot, game = load_robot(scenario.robot), scenario.game.name
    if scenario.robot.planar and (robot.legs or robot.flight or scenario.robot.mjcf):
        raise ValueError("robot.planar stands for a robot on wheels, with no other model; set it to false")
    # A drone can hover over a pitch, as in the excitation routine. `Recipe` refuses it a game there.
    if (robot.planar and scenario.pitch) or ((robot.planar or robot.flight) and scenario.camera):
        raise ValueError(f"soccer and cameras need wheels or legs; {robot.name} here is planar, or flies")
    if (scenario.failures or scenario.density) and game not in ("pursuit", "tracking"):
        raise ValueError(f"failures and density are for pursuit and tracking; leave them out of {game}")
    if game == "tracking" and (scenario.arena.obstacles or scenario.side == RED or robot.holonomic or scenario.camera):
        raise ValueError("in tracking, blue turns its sensors on open ground: no obstacles, drones or cameras")
    if game == "tracking" and not all(each.holonomic for each in scenario.kit(RED)):
        raise ValueError("tracking's targets move any way without turning; set bodies.red to [target]")


def _check_dynamics(scenario: "Scenario") -> None:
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


def _check_bodies(scenario: "Scenario") -> None:
    usual = load_robot(scenario.robot)
    for name in sorted({*scenario.bodies.blue, *scenario.bodies.red} - {scenario.robot.name}):
        if not is_robot(name):
            raise ValueError(f"bodies: no robot '{name}'; {suggest(name, shipped_robots())}")
        other = load_robot(scenario.choice(name))
        if usual.legs or other.legs or usual.flight or other.flight or usual.planar != other.planar:
            raise ValueError(f"bodies: only robots on wheels mix, so {name} cannot play with {usual.name}")
        if other.control_rate != usual.control_rate:
            raise ValueError(f"bodies: {name} is controlled at another rate than {usual.name}")
    kits = [scenario.kit(team) for team in (BLUE, RED)]
    if len({each.name for each in chain(*kits)}) < len({each.spec for each in chain(*kits)}):
        raise ValueError("bodies: two different specs have the same name; give each its own")
    if any(len({each.holonomic for each in kit}) > 1 for kit in kits):
        raise ValueError("bodies: teammates take one kind of command, so omni wheels and others need a side each")
    if scenario.camera and kits[scenario.side][0].holonomic:
        raise ValueError("a robot with a camera must turn to look round, and one on omni wheels never does")
    if scenario.camera and set(scenario.kit(scenario.side)) != {
        usual.faster(scenario.opponent_speed if scenario.side else 1.0)
    }:
        raise ValueError("bodies: a team with cameras has one body, which robot.name gives; leave its own out")
    reach = sum(max(robot.radius for robot in scenario.kit(team)) for team in (BLUE, RED))
    chosen = "capture_radius" in scenario.game.model_fields_set  # A small one makes a chase that never ends.
    if isinstance(scenario.game, PursuitRules) and not chosen and scenario.game.capture_radius <= reach:
        raise ValueError(f"these robots' centres stay {reach:g} m apart; set game.capture_radius above that")
