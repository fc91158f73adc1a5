"""Lengths in a roster that cannot be meant. Most are centimetres, millimetres or degrees, and would undo a guard."""

import math
from collections.abc import Iterator

from rondo_core.arena import Arena
from rondo_core.policy_file import PolicySpec
from rondo_core.rules import PursuitRules, is_solo
from rondo_core.yaml_file import Keys
from rondo_ros.config.match_config import MatchConfig
from rondo_ros.config.roster import Roster

MOST_GROWTH = 20
"""Of an arena's side over that of training, and of a ceiling over the height of flight. An inch is 1/39 m."""
SOLO_RADII = 25
"""A skill trains with no arena, so one of this many of the robot's radii stands in."""
METRES = "lengths are in metres"


def outside(place: complex, arena: Arena) -> bool:
    return abs(place.real) > arena.size[0] / 2 or abs(place.imag) > arena.size[1] / 2


def implausible_lengths(roster: Roster, venue: MatchConfig, trained: PolicySpec) -> Iterator[tuple[Keys, str]]:
    """The key of each, and what is wrong with it."""
    arena, guard, game = venue.arena, roster.guard, venue.game
    sides = f"{arena.size[0]:g} × {arena.size[1]:g} m"
    usual = SOLO_RADII * trained.radius if is_solo(game) else max(trained.arena.size)
    if "size" in roster.arena.model_fields_set and max(arena.size) > MOST_GROWTH * usual:
        problem = (
            f"{sides} would leave no geofence; {METRES}, and this policy takes up to {MOST_GROWTH * usual:g} a side"
        )
        yield ("arena", "size"), problem

    radii: dict[Keys, float] = {("guard", "geofence_margin"): guard.geofence_margin or 0}
    if roster.obstacles:
        radii["arena", "obstacle_radius"] = arena.obstacle_radius
    if isinstance(game, PursuitRules) and "capture_radius" in roster.game:
        radii["game", "capture_radius"] = game.capture_radius / math.sqrt(2) / 2
    for keys, radius in radii.items():
        if 2 * radius >= min(arena.size):
            yield keys, f"leaves no room in an arena of {sides}; {METRES}"
    if (flight := trained.limits.flight) and (guard.ceiling or 0) > MOST_GROWTH * flight.height:
        yield ("guard", "ceiling"), f"is no ceiling for a policy that flies at {flight.height:g} m; {METRES}"

    places: dict[Keys, tuple[float, float]] = {
        ("obstacles", str(index)): each.position for index, each in enumerate(roster.obstacles) if each.position
    }
    for side, team in zip(("blue", "red"), roster.teams, strict=True):
        for index, robot in enumerate(team):
            if robot.start:
                places[side, str(index), "start"] = robot.start[:2]
            if robot.start and abs(robot.start[2]) > math.tau:
                yield (
                    (side, str(index), "start"),
                    f"its yaw of {robot.start[2]:g} is over a full turn; give it in radians",
                )
    for keys, (x, y) in places.items():
        if outside(complex(x, y), arena):
            yield keys, f"[{x:g}, {y:g}] is outside the arena of {sides}; {METRES}, from the arena's centre"
