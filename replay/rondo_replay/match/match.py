"""A match, read from its logs. Statistics, the video and the report know only this, not the files."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from rondo_core.arena import PlayingArea
from rondo_core.camera import IMAGE
from rondo_core.errors import RondoError
from rondo_core.log.format import MAX_TEAM, Entrant, MatchInfo
from rondo_core.log.match_log import JointStates, MatchLog
from rondo_core.log.reader import Translator, read_log
from rondo_core.log.steps import Steps
from rondo_core.rules import BLUE, RED
from rondo_core.settings import validate
from rondo_core.terrain import Terrain
from rondo_replay.match import merge
from rondo_replay.match.beliefs import Beliefs
from rondo_replay.match.clocks import Clock, align
from rondo_replay.match.destinations import with_destinations
from rondo_replay.match.episodes import Episode, split_episodes
from rondo_replay.match.gaps import Gap, describe_gaps, find_gaps, listed
from rondo_replay.match.sources import Source
from rondo_replay.match.specs import Specs, check_specs, logged_specs, read_specs
from rondo_replay.match.track import NOWHERE, Track

OBSTACLE_HEIGHT = 0.3
MAX_HOURS = 24
MAX_METRES = 10_000
"""A pose further than this from the arena's centre is a tracker's way of saying that it lost the body."""


@dataclass(frozen=True, eq=False)
class Match:
    """Times are seconds since the first message of any of its logs."""

    logs: dict[Path, Source]
    info: MatchInfo
    seconds: float
    tracks: dict[str, Track]
    """Of every robot, obstacle and object; empty for one with no poses."""
    joints: dict[str, JointStates]
    """Of every robot; empty for one that logged none."""
    decisions: dict[str, Steps]
    """Of every robot, in the order made."""
    beliefs: Beliefs
    memories: list[tuple[float, tuple[float, ...]]]
    """What a lab's game had drawn from each of these times on."""
    episodes: list[Episode]
    gaps: list[Gap]
    warnings: list[str]
    """What is missing from the logs, or wrong in them."""
    specs: Specs

    @cached_property
    def area(self) -> PlayingArea:
        return self.info.game.area(self.info.arena)

    @cached_property
    def terrain(self) -> Terrain | None:
        """The logged recipe's. A robot on the floor has a recipe too, but not the ground that it trained on."""
        values = self.info.recipe.get("terrain") if self.info.source == "simulation" else None
        return None if values is None else validate(Terrain, values, f"{_names(list(self.logs))}: terrain")

    @cached_property
    def terrain_heights(self) -> np.ndarray:
        """`[y, x]`, from one rim to the other."""
        return self.terrain.heights() if self.terrain else np.zeros((1, 1))

    def ground(self, places: np.ndarray) -> np.ndarray:
        """The ground's height at each x + iy."""
        (length, width), heights = self.terrain.size if self.terrain else (1, 1), self.terrain_heights
        shares = np.nan_to_num([places.imag / width, places.real / length]).clip(-0.5, 0.5) + 0.5
        return heights[tuple((shares.T * (np.array(heights.shape) - 1)).T.round().astype(int))]

    def over_the_ground(self, track: Track) -> Track:
        """With its heights from the ground under it."""
        return replace(track, attitude=track.attitude - np.outer(self.ground(track.position), [1, 0, 0, 0, 0]))

    def stance_height(self, robot: Entrant) -> float:
        """0 for a robot that cannot fall, or whose spec is not known."""
        return spec.drive.stance_height if (spec := self.specs.get(robot.model)) else 0.0

    def drawn(self, episode: Episode, times: np.ndarray) -> list[tuple[float, ...]]:
        """What the game had drawn at each time, or nothing if no draw is logged. The first holds from the start."""
        logged = [each for each in self.memories if episode.start - 1e-6 <= each[0] <= episode.end + 1e-6]
        latest = (np.searchsorted([time for time, _ in logged], times + 1e-6) - 1).clip(0)
        return [logged[index][1] for index in latest] if logged else []

    def team(self, team: int) -> list[Entrant]:
        return [robot for robot in self.info.robots if robot.team == team]

    def shirt_numbers(self) -> dict[str, int]:
        """Each robot's place in its team, from 1, so that blue2 wears 2."""
        return {robot.name: number for team in (BLUE, RED) for number, robot in enumerate(self.team(team), 1)}

    def track(self, body: str, episode: Episode) -> Track:
        return self.tracks[body].between(episode.start, episode.end)

    def positions(self, episode: Episode, bodies: list[str], times: np.ndarray) -> np.ndarray:
        """`[body, time]`: x + iy, and NaN where the logs do not tell."""
        return np.array([self.track(body, episode).at(times)[0] for body in bodies], complex).reshape(-1, len(times))

    def obstacles(self, time: float) -> list[complex]:
        tracks = (self.tracks[name] for name in self.info.arena.obstacle_names)
        return [track.last_seen(time) for track in tracks if len(track)]

    def obstacle_height(self) -> float:
        """A log does not tell it. They are taller than any drone flies."""
        flying = (self.tracks[robot.name].attitude[:, 0].max() for robot in self.info.robots if self.flies(robot))
        return max(OBSTACLE_HEIGHT, 1.5 * max(flying, default=0))

    def places(self, episode: Episode, moments: dict[str, float]) -> np.ndarray:
        """Where each of some robots was at a time of its own, as x + iy; NaN where the logs do not tell."""
        places = np.full(len(moments), NOWHERE)
        for index, (robot, time) in enumerate(moments.items()):
            if robot in self.tracks:
                places[index] = self.track(robot, episode).at(np.array([time]))[0][0]
        return places

    def flies(self, robot: Entrant) -> bool:
        """Whether it is a drone: commanded by velocity, and at some time well clear of the floor."""
        return robot.holonomic and bool((self.tracks[robot.name].attitude[:, 0] > 2 * robot.radius).any())


def load_match(
    paths: list[Path], translator: Translator | None = None, pixels: bool = True, specs: Specs | None = None
) -> Match:
    """Read one log, or merge several of the same match. `translator` and `pixels` are `read_log`'s."""
    known = specs or read_specs()
    paths = list({path.resolve(): path for path in paths}.values())
    logs = [read_log(path, translator, pixels) for path in paths]
    warnings = [warning for log in logs for warning in _clean(log)]
    info = merge.merge_info(logs)
    found, notes = logged_specs(info, paths[0].parent, known)
    known = known | found
    warnings += notes + check_specs(known, info.robots)
    filled = [log for log in logs if _has_messages(log)]
    if not filled:
        cause = "the match never began" if all(log.complete for log in logs) else "it is cut or damaged there"
        raise RondoError(f"{_names(paths)}: nothing to replay after the header; {cause}")
    clocks = defaultdict(Clock, align(filled))
    merge.require_overlap(filled)
    starts, ends = zip(*map(merge.span, filled), strict=True)
    if (seconds := max(ends) - min(starts)) > MAX_HOURS * 3600:
        raise RondoError(
            f"{_names(paths)}: its times span {seconds / 3600:,.0f} hours, and the limit is {MAX_HOURS}; "
            "were its topics stamped by clocks that far apart?"
        )
    for log in logs:
        log.shift(-min(starts))
    sources = {log.path: Source(log.path, clocks[log.path], log.offsets, log.losses, log.jumps) for log in logs}
    warnings[:0] = [warning for source in sources.values() for warning in source.warnings()]

    robots = [robot.name for robot in info.robots]
    tracks = {body: Track.from_rows(merge.merge_poses(filled, body)) for body in _bodies(info)}
    joints = {robot: merge.merge_joints(filled, robot) for robot in robots}
    decisions = {robot: merge.merge_decisions(filled, robot) for robot in robots}
    # A robot that plays from its camera, or alone, may know no pose at all.
    filmed = any(steps.has(IMAGE).any() for steps in decisions.values())
    if not (filmed or info.game.solo or any(len(tracks[robot]) for robot in robots)):
        harm = "" if all(log.complete for log in logs) else " in what is not cut or damaged"
        raise RondoError(
            f"{_names(paths)}: no poses of any robot{harm}, so there is nothing to replay; "
            "add a log that has them, such as the recorder's"
        )
    if unseen := [body for body, track in tracks.items() if not len(track)]:
        warnings.append(f"no poses of {listed(unseen)}")
    silent = [robot.name for robot in info.robots if robot.policy_sha256 and not decisions[robot.name]]
    if silent and not info.swarm:
        warnings.append(f"no readings or commands of {listed(silent)}")
    drawn = ([(time, event.values) for time, event in log.events if event.kind == "memory"] for log in filled)
    memories = max(drawn, key=len)
    for log in filled:
        log.events = [(time, event) for time, event in log.events if event.kind != "memory"]
    events = merge.merge_events(filled)
    if not events or events[0][1].kind != "start":
        warnings.append("no start was logged, so the first episode is timed from the first message")
    targets = sum(robot.team == RED for robot in info.robots)
    beliefs = Beliefs.from_steps(max((log.beliefs for log in filled), key=len), targets)
    if info.game.keeps_beliefs and not len(beliefs):
        warnings.append("no beliefs were logged, so it is not known how well the targets were tracked")
    episodes = split_episodes(with_destinations(events, decisions), seconds)
    gaps = find_gaps(info, tracks, decisions, episodes)
    warnings += describe_gaps(gaps)
    return Match(sources, info, seconds, tracks, joints, decisions, beliefs, memories, episodes, gaps, warnings, known)


def _clean(log: MatchLog) -> list[str]:
    """Refuse a roster that makes no sense, drop unusable poses, and say what is amiss."""
    robots = log.info.robots
    if max(sum(robot.team == team for robot in robots) for team in (0, 1)) > MAX_TEAM:
        raise RondoError(f"{log.path} has a team of more than {MAX_TEAM:,} robots, the limit")
    if log.info.game.solo and len(robots) != 1:
        raise RondoError(f"{log.path} lists {len(robots):,} robots, but {log.info.game.name} is a game for one")
    try:
        bodies = _bodies(log.info)
    except ValueError as error:
        raise RondoError(f"{log.path} describes a pitch that cannot be drawn: {error}") from None
    if len(set(bodies)) < len(bodies):
        raise RondoError(f"{log.path} gives a robot the name of another robot, an obstacle or the ball")

    warnings = [f"{log.path} {note}" for note in log.notes]
    usable = {
        body: (abs(np.hstack([rows[:, 1:], log.attitudes[body]])) <= MAX_METRES).all(1)
        for body, rows in log.poses.items()
    }
    for body, mask in usable.items():
        if not mask.any():
            del log.poses[body], log.attitudes[body]
        elif not mask.all():  # Left alone, a swarm's poses are not copied.
            log.poses[body], log.attitudes[body] = log.poses[body][mask], log.attitudes[body][mask]
    if dropped := sum(np.count_nonzero(~mask) for mask in usable.values()):
        warnings.append(f"{log.path}: poses left out as not finite or over 10 km away: {dropped:,}")
    finite = [step for step in log.beliefs if np.isfinite(step[1]).all()]
    if spoilt := len(log.beliefs) - len(finite):
        warnings.append(f"{log.path}: steps of beliefs left out as not finite: {spoilt:,}")
    log.beliefs = finite
    if not _has_messages(log):
        warnings.append(f"{log.path} holds nothing after its header")
    return warnings


def _bodies(info: MatchInfo) -> list[str]:
    """A ball comes first, so that a shortened list of what is missing names it."""
    objects = (each.name for each in info.game.area(info.arena).movables)
    return [*objects, *(robot.name for robot in info.robots), *info.arena.obstacle_names]


def _has_messages(log: MatchLog) -> bool:
    return bool(log.poses or log.joints or log.events or log.decisions or log.beliefs)


def _names(paths: list[Path]) -> str:
    return ", ".join(map(str, paths))
