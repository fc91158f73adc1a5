"""Lengths in a roster that cannot be meant. Most are centimetres, millimetres or degrees, and would undo a guard."""

import math

from rondo_core.angles import in_radians
from rondo_core.arena import Arena
from rondo_core.policy_file import PolicySpec
from rondo_core.rules import TEAM_NAMES
from rondo_core.yaml_file import Keys, YamlFile
from rondo_ros.config.match_config import MatchConfig
from rondo_ros.config.roster import Roster

MOST_GROWTH = 20
"""Of an arena's side over that of training, and of a ceiling over the height of flight. An inch is 1/39 m."""
SOLO_RADII = 25
"""A skill trains with no arena, so one of this many of the robot's radii stands in."""
METRES = "lengths are in metres"


def outside(place: complex, arena: Arena) -> bool:
    return abs(place.real) > arena.size[0] / 2 or abs(place.imag) > arena.size[1] / 2


def in_a_wall(place: complex, arena: Arena, radius: float = 0.0) -> bool:
    """Whether a disc there overlaps any of those within the arena."""
    beyond = (
        (abs(place.real - x) - length / 2, abs(place.imag - y) - width / 2) for x, y, length, width in arena.walls
    )
    return any(math.hypot(max(x, 0), max(y, 0)) <= radius for x, y in beyond)


def check_lengths(roster: Roster, match: MatchConfig, trained: PolicySpec, file: YamlFile) -> None:
    arena, game = match.arena, match.game
    sides = f"{arena.size[0]:g} × {arena.size[1]:g} m"
    longest = MOST_GROWTH * (SOLO_RADII * trained.radius if game.solo else max(trained.arena.size))
    if "size" in roster.arena.model_fields_set and max(arena.size) > longest:
        problem = f"{sides} would leave no geofence; {METRES}, and this policy takes up to {longest:g} a side"
        raise file.error(("arena", "size"), problem)

    radii: dict[Keys, float] = {("guard", "geofence_margin"): roster.guard.geofence_margin or 0}
    if roster.obstacles:
        radii["arena", "obstacle_radius"] = arena.obstacle_radius
    radii |= {("game", key): width / 2 for key, width in game.widths.items() if key in roster.game}
    for keys, radius in radii.items():
        if 2 * radius >= min(arena.size):
            raise file.error(keys, f"leaves no room in an arena of {sides}; {METRES}")

    places: dict[Keys, tuple[float, float, float]] = {
        ("obstacles", str(index)): (*each.position, 0) for index, each in enumerate(roster.obstacles) if each.position
    }
    for side, team in zip(TEAM_NAMES, roster.teams, strict=True):
        places |= {(side, str(index), "start"): robot.start for index, robot in enumerate(team) if robot.start}
    for keys, (x, y, yaw) in places.items():
        try:
            in_radians(yaw)
        except ValueError as error:
            raise file.error(keys, str(error)) from None
        if outside(complex(x, y), arena):
            raise file.error(keys, f"[{x:g}, {y:g}] is outside the arena of {sides}; {METRES}, from the arena's centre")
        if keys[-1] == "start" and in_a_wall(complex(x, y), arena, trained.radius):
            raise file.error(keys, f"at [{x:g}, {y:g}] the robot is in a wall of the arena; move it")
