"""Who played in a bag, and what: by Rondo's own topics if it has them, else by the roster, else by the names."""

import math
import re
from collections.abc import Collection
from itertools import chain

import numpy as np

from rondo_core.arena import Arena
from rondo_core.games.registry import DEFAULT_RULES, GAMES
from rondo_core.log.format import Entrant, MatchInfo
from rondo_core.profile import Channel
from rondo_core.readings import GOAL_IN_ARENA
from rondo_core.rules import BLUE, RED
from rondo_core.settings import validate
from rondo_core.yaml_file import YamlFile
from rondo_replay.match.bags.feeds import Feed
from rondo_replay.match.bags.wiring import (
    COMMAND,
    DECISION,
    ENTRANT,
    NAMELESS,
    OWN_POSE,
    REFEREE,
    TRACKED,
    Wiring,
    is_robot,
)
from rondo_ros.config.deployment import ARENA_POSE
from rondo_ros.config.match_config import MatchConfig
from rondo_ros.config.roster import RESERVED

Feeds = dict[tuple[str, str], Feed]
"""By body and role. Each holds a message."""
RADIUS, CONTROL_RATE = 0.1, 10.0
"""Of a robot whose spec is not known."""
MARGIN = 0.3
LEAST_SIDE, MOST_SIDE = 3.0, 1000.0
"""An arena that nothing describes holds all the poses, with this margin, and is within these sizes."""
TEAM_MEMBER = re.compile(r"(blue|red)\d*")


def robot_names(wiring: Wiring, feeds: Feeds) -> list[str]:
    """Motion capture may track other things too, so a rigid body alone is a robot only under a team's name."""
    named = {body for body, role in feeds if role != TRACKED or TEAM_MEMBER.fullmatch(body)}
    return list(wiring.members) or sorted(filter(is_robot, named), key=lambda name: (len(name), name))


def has_a_part(body: str, robots: Collection[str]) -> bool:
    """Whether a rigid body is one of the match's: by its name alone, or as one of those `robots`."""
    return body in robots or not is_robot(body) or TEAM_MEMBER.fullmatch(body) is not None


def name_the_driver(wiring: Wiring, feeds: Feeds) -> Feeds:
    """A driver with no namespace is that of the only robot with a policy and no driver, or else the only blue one."""
    driven = {body for body, role in feeds if role not in (TRACKED, ENTRANT, DECISION)}
    if NAMELESS not in driven or (NAMELESS, ENTRANT) in feeds:
        return feeds
    others = [_entrant(wiring, feeds, name) for name in robot_names(wiring, feeds) if name not in driven]
    owners = [each for each in others if each.policy_sha256] or [each for each in others if each.team == BLUE]
    owner = owners[0].name if len(owners) == 1 else NAMELESS
    return {(owner if body == NAMELESS else body, role): feed for (body, role), feed in feeds.items()}


def match_info(wiring: Wiring, feeds: Feeds, rate: float | None, source: object) -> MatchInfo:
    """`rate` is the one at which commands were sent, if any were."""
    robots = sorted((_entrant(wiring, feeds, name) for name in robot_names(wiring, feeds)), key=lambda each: each.team)
    venue = _venue(wiring, feeds, source)
    nominal = spec.control_rate if (spec := wiring.specs.get(robots[0].model)) else CONTROL_RATE
    # A rate near the robot's own is that rate, less the steps that were missed.
    rate = nominal if rate is None or abs(rate / nominal - 1) < 0.1 else round(rate, 1) or 0.1
    return MatchInfo(source="ros", game=venue.game, arena=venue.arena, robots=tuple(robots), control_rate=rate)


def referees_venue(feeds: Feeds) -> MatchConfig | None:
    states = feeds["", REFEREE].values if ("", REFEREE) in feeds else []
    return next((state.venue for state in states if state.venue), None)


def _entrant(wiring: Wiring, feeds: Feeds, name: str) -> Entrant:
    if (name, ENTRANT) in feeds:
        return feeds[name, ENTRANT].values[-1].model_copy(update={"name": name})
    profile = wiring.profile(name)
    jointed = (
        feed.columns
        for role in (COMMAND, *profile.readings)
        if (feed := feeds.get((name, role))) and isinstance(channel := feed.wire.settings, Channel) and channel.joints
    )
    joints = next(jointed, ()) if profile.command.joints else ()
    return Entrant(
        name=name,
        team=wiring.roster.side_of(name) if wiring.roster else RED if name.lower().startswith("red") else BLUE,
        radius=spec.radius if (spec := wiring.specs.get(profile.robot)) else RADIUS,
        model=profile.robot,
        joints=joints,
        holonomic=profile.flight is not None or any("linear_y" in terms for terms in profile.command.fields.values()),
    )


def _venue(wiring: Wiring, feeds: Feeds, source: object) -> MatchConfig:
    roster = wiring.roster
    walls = roster.arena.walls if roster else ()
    if venue := referees_venue(feeds):  # It does not announce the inner walls.
        arena = venue.arena.model_copy(update={"walls": walls if venue.area.takes_walls else ()})
        return MatchConfig(game=venue.game, arena=arena)
    areas = {name: rules.model_validate({}).area(Arena(obstacles=0)) for name, rules in GAMES.items()}
    equipped = (name for name, area in areas.items() if any((each.name, TRACKED) in feeds for each in area.equipment))
    steps = (decision for (_, role), feed in feeds.items() if role == DECISION for decision in feed.values)
    navigates = bool(walls) or any(GOAL_IN_ARENA in decision.readings for decision in steps)
    walled = (name for name, area in areas.items() if area.takes_walls and navigates)
    game = {"name": next(chain(equipped, walled), DEFAULT_RULES.name)} | (roster.game if roster else {})
    numbers = [int(body.removeprefix("obstacle")) for body, _ in feeds if RESERVED.fullmatch(body)]
    obstacles = len(roster.obstacles) if roster else max(numbers, default=0)
    values = {"size": _extent(feeds), "obstacles": obstacles if areas[game["name"]].has_obstacles else 0}
    values |= roster.arena.model_dump(exclude_unset=True) if roster else {}
    written = YamlFile.read(wiring.roster_path) if wiring.roster_path else source
    return validate(MatchConfig, {"game": game, "arena": values}, written)


def _extent(feeds: Feeds) -> list[float]:
    placed = (feed for (_, role), feed in feeds.items() if role in (TRACKED, OWN_POSE, ARENA_POSE))
    places = abs(np.concatenate([np.zeros((1, 2)), *(np.array(feed.values)[:, :2] for feed in placed)]))
    reach = np.where(places < MOST_SIDE / 2, places, 0).max(0)
    return [max(LEAST_SIDE, math.ceil(20 * (each + MARGIN)) / 10) for each in reach]
