"""Which policy drives which robot."""

import math
from functools import cache
from pathlib import Path

from rondo_core.arena import Arena, Density
from rondo_core.code_names import anchored_code, names_code
from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile, PolicySpec
from rondo_core.rules import TEAM_NAMES, robot_names
from rondo_core.settings import suggest, validate
from rondo_ros.config.options import Options
from rondo_ros.config.roster import Obstacle, Roster, read_roster
from rondo_ros.config.stand_in import stand_in

SCRIPTED = "scripted"


class Lineup:
    """A file is loaded when it is first needed, so a computer need not hold those that only others run."""

    def __init__(self, options: Options) -> None:
        roster_path = Path(options.roster).expanduser()
        roster = read_roster(roster_path) if options.roster else None
        self._folder = roster_path.parent
        self._load = cache(_load)

        def code(argument: str, key: str | None) -> str:
            name, folder = self.named(argument, key)
            return anchored_code(name, folder) if names_code(name) else SCRIPTED

        def locate(argument: str, key: str | None) -> Path | None:
            name, folder = self.named(argument, key or SCRIPTED)
            return None if name == SCRIPTED or names_code(name) else folder / Path(name).expanduser()

        policy = locate(options.policy, roster.policy if roster else None)
        opponent = locate(options.opponent, roster.opponent if roster else None)
        members = roster.robots if roster else []
        own = {robot.name: locate("", robot.policy) for robot in members if robot.policy}
        for robot in members:
            if names_code(robot.policy or ""):
                raise RondoError(
                    f"{roster_path}: a controller plays a whole side, not {robot.name}; name it as 'opponent'"
                )
        if not (first := next(filter(None, [policy, opponent, *own.values()]), None)):
            raise RondoError("no policy is named; give policy:=FILE, or a roster with the key 'policy'")
        self.lead = self._load(first)
        """The first that is named. It gives the game, and whatever else the roster leaves out."""
        if options.excite and not roster:
            roster = validate(Roster, {"blue": [options.namespace]}, "namespace")
        if options.simulated and roster:
            roster = _at_the_density_of_training(roster, self.lead)
        roster = roster or _roster_of_training(self.lead)
        self.roster = roster = (
            _with_starts(roster, self.lead.spec) if options.simulated and not options.excite else roster
        )

        red_only = policy and not self.lead.spec.can_play("blue")
        sides = (opponent, policy) if red_only else (policy, opponent)
        coded = code(options.policy, roster.policy), code(options.opponent, roster.opponent)
        self.coded = coded[::-1] if red_only else coded
        """What the simulator drives each side's other robots with: `scripted`, or the name of a controller."""
        if options.namespace and options.policy:
            own[options.namespace] = policy
        self._paths = {
            robot.name: own.get(robot.name, path)
            for team, path in zip(roster.teams, sides, strict=True)
            for robot in team
        }
        if options.excite:
            self._single_out(options.namespace)
        self.driven = [robot for robot in self.roster.robots if self._paths[robot.name] or robot.onboard]
        """The robots that have a policy node, here or onboard."""

    def named(self, argument: str, key: str | None) -> tuple[str, Path]:
        """A launch's argument, or else the roster's key, with the folder from which a path in it counts."""
        return (argument, Path()) if argument else (key or "", self._folder)

    def policy(self, name: str) -> PolicyFile:
        """Refuses one that was not made for this place in this game."""
        path = self._path(name)
        policy, lead, team = self._load(path), self.lead.spec, TEAM_NAMES[self.roster.side_of(name)]
        policy.spec.require_place(lead.game.name, team, lead.control_rate, path)
        return policy

    def spec(self, name: str) -> PolicySpec:
        """Of its policy, with its own body's name, radius and limits."""
        return self.policy(name).spec.for_shirt(self.roster.shirt_of(name))

    def likely(self, name: str) -> PolicySpec:
        """Of its policy if this computer has that, and else of the lead."""
        path = self._paths.get(name)
        return (self._load(path) if path and path.is_file() else self.lead).spec

    def _path(self, name: str) -> Path:
        if name not in self._paths:
            raise RondoError(f"the namespace '{name}' is not a robot of the roster; {suggest(name, self._paths)}")
        if not (path := self._paths[name]):
            raise RondoError(f"no policy drives {name}; name one for its side as 'opponent', or as its own 'policy'")
        return path

    def _single_out(self, name: str) -> None:
        """For the excitation routine: that robot alone, with no referee."""
        roster, policy = self.roster, self._load(self._path(name))
        robot = next(robot for robot in roster.robots if robot.name == name)
        if not (robot.start or roster.is_tracked(robot, policy.spec.game.area(policy.spec.arena))):
            robot = robot.model_copy(update={"start": (0.0, 0.0, 0.0)})
        self.lead = stand_in(policy, roster.shirt_of(name))
        self._load = cache(lambda _: self.lead)
        alone: dict[str, object] = {
            "blue": [robot],
            "red": [],
            "obstacles": [],
        }
        alone["arena"] = roster.arena.model_copy(update={"walls": ()})
        game = roster.game if policy.spec.game == self.lead.spec.game else {}
        self.roster = roster.model_copy(update=alone | {"game": game, "referee": False, "game_controller": None})


def _load(path: Path) -> PolicyFile:
    policy = PolicyFile(path)
    if reason := policy.spec.game.simulated_only:
        raise RondoError(
            f"{path} plays {policy.spec.game.name}, which runs only in simulation: {reason}; "
            "use `rondo play` or `rondo eval`"
        )
    return policy


def _at_the_density_of_training(roster: Roster, policy: PolicyFile) -> Roster:
    """With the arena and the obstacles that the recipe's `density` gives its teams, unless it has its own arena."""
    density = policy.spec.provenance.recipe.get("density")
    if not density or "size" in roster.arena.model_fields_set:
        return roster
    grown = validate(Arena, validate(Density, density, policy.path).arena(len(roster.robots)), policy.path)
    changes: dict[str, object] = {"arena": roster.arena.model_copy(update={"size": grown.size})}
    if "obstacles" not in roster.model_fields_set:
        changes["obstacles"] = [Obstacle(mocap=name) for name in grown.obstacle_names]
    return roster.model_copy(update=changes)


def _with_starts(roster: Roster, spec: PolicySpec) -> Roster:
    """The simulator stands robots that have no pose but their odometry's round a circle, unless they have a `start`."""
    arena = roster.arena if "size" in roster.arena.model_fields_set else spec.arena
    area, radius = spec.game.area(spec.arena), min(arena.size) / 3
    unplaced = [robot for robot in roster.blue if not (robot.start or roster.is_tracked(robot, area))]
    if not unplaced:
        return roster
    if arena.walls or roster.arena.walls or len(unplaced) < len(roster.blue):
        raise RondoError(
            f"the simulator cannot tell where {unplaced[0].name} has room; give it a 'start' in the roster"
        )
    angles = [math.remainder(math.tau * number / len(unplaced), math.tau) for number in range(len(unplaced))]
    starts = [(-radius * math.cos(angle), -radius * math.sin(angle), angle) for angle in angles]
    blue = [robot.model_copy(update={"start": start}) for robot, start in zip(unplaced, starts, strict=True)]
    return roster.model_copy(update={"blue": blue})


def _roster_of_training(policy: PolicyFile) -> Roster:
    spec = policy.spec
    if "teams" not in spec.provenance.recipe:
        raise RondoError(f"{policy.path} does not say which teams it trained with; give roster:=FILE")
    blues, reds = spec.provenance.recipe["teams"]
    names = robot_names((blues, reds))
    values = {"blue": names[:blues], "red": names[blues:], "obstacles": spec.arena.obstacle_names}
    return validate(Roster, {**values, "referee": False}, policy.path)
