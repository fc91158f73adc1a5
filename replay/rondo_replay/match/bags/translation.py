"""From a bag to what a match log would have held."""

from functools import partial

import numpy as np

from rondo_core.camera import IMAGE
from rondo_core.controller import JOINT_ANGLES
from rondo_core.errors import RondoError
from rondo_core.log import steps
from rondo_core.log.bag import Bag
from rondo_core.log.format import Entrant
from rondo_core.log.jumps import take_out_jumps
from rondo_core.log.match_log import JointStates, MatchLog, by_name
from rondo_core.log.steps import Column, Steps
from rondo_core.rules import BALL
from rondo_replay.match.bags.cast import Feeds, match_info, referees_venue, robot_names
from rondo_replay.match.bags.feeds import Feed, PoseFeed
from rondo_replay.match.bags.gathering import gather
from rondo_replay.match.bags.senders import Times, Timing, on_one_clock
from rondo_replay.match.bags.stamps import clock_offsets
from rondo_replay.match.bags.wiring import CLOCK, COMMAND, DECISION, OWN_POSE, REFEREE, TRACKED, Wiring
from rondo_replay.match.gaps import listed
from rondo_ros.config.deployment import ARENA_POSE
from rondo_ros.config.mocap import TF
from rondo_ros.inputs.rotations import rotate

FRESH_SECONDS = 0.5
"""A step has a reading that is at most this old."""
REFEREE_SECONDS = 0.05
"""The referee may tell of an event this much later."""


def translate(wiring: Wiring, bag: Bag, pixels: bool) -> MatchLog:
    gathered = gather(wiring, bag, pixels)
    feeds, arrivals, notes = gathered.feeds, gathered.arrivals, gathered.notes
    if not (names := robot_names(wiring, feeds)) or not any(body in names for body, _ in feeds):
        raise RondoError(_nothing_found(wiring, bag, notes, gathered.topics))
    jumps = take_out_jumps(arrivals, [], None)
    arrived = arrivals.time
    if clock := feeds.get(("", CLOCK)):  # The stamps are then in simulated time, which may run at any speed.
        simulated = partial(np.interp, xp=arrived[clock.order], fp=clock.values)
        arrived, jumps = np.array(simulated(arrived)), [(float(simulated(time)), size) for time, size in jumps]
        bag.losses = [loss.mapped(lambda time: float(simulated(time))) for loss in bag.losses]
    timing = on_one_clock(feeds, arrived)
    times, notes = timing.times, notes + timing.notes
    paces = [pace for name in names if (pace := feeds.get((name, DECISION)) or feeds.get((name, COMMAND)))]
    periods = np.concatenate([[], *(np.diff(times[pace]) for pace in paces)])
    rate = 1 / np.median(periods[periods > 0]) if (periods > 0).any() else None
    info = match_info(wiring, feeds, rate, bag.path)
    inferred = referees_venue(feeds) is None
    log = MatchLog(bag.path, info, inferred, losses=bag.losses, jumps=jumps, offsets=timing.offsets, notes=notes)
    _add_events(log, feeds, arrived)
    _add_poses(log, wiring, feeds, timing)
    others = [body for body, role in feeds if role == TRACKED and body not in log.poses]
    if others := others + [body for body, kind in gathered.passed_over.items() if kind != TF and body not in others]:
        log.notes.append(f"tracks {listed(others)}, which only a --roster can give a part in the match")
    for robot in info.robots:
        _add_steps(log, robot, wiring, feeds, times, pixels)
    return log


def _nothing_found(wiring: Wiring, bag: Bag, notes: list[str], topics: list[str]) -> str:
    if not topics:
        return f"{bag.path} is a bag with no messages" + "".join(f" left: it {loss.cause}" for loss in bag.losses[:1])
    wanted = wiring.expected(next(iter(wiring.members), "<robot>"), COMMAND)
    found = notes[0] if notes else f"has {listed(topics, 8)}"
    return f"{bag.path} has no topic of any robot, such as {wanted}; it {found}. Check --profile and --roster"


def _add_events(log: MatchLog, feeds: Feeds, arrived: np.ndarray) -> None:
    if log.inferred:
        game = log.info.game.name
        log.notes.append(f"has no {REFEREE} to give the game and the score; alone, it is replayed as {game}")
    if not (referee := feeds.get(("", REFEREE))):
        return
    heard: dict[tuple, int] = {}
    for order, state in zip(referee.order, referee.values, strict=True):
        for entry in state.events:
            heard.setdefault(entry, order)
    # The first state may tell of events from long before the recording.
    news = np.array([(time, arrived[order]) for (time, _), order in heard.items() if order != referee.order[0]])
    offset = float(np.median(clock_offsets(*news.T))) if len(news) else 0.0
    if abs(offset) > REFEREE_SECONDS:
        log.offsets["the referee"] = offset
    else:
        offset = 0.0
    if referee.values[0].phase != "playing":
        heard = {entry: order for entry, order in heard.items() if order != referee.order[0]}
    log.events = [(time - offset, event) for time, event in heard]


def _pose_feed(feeds: Feeds, body: str) -> PoseFeed | None:
    feed = feeds.get((body, TRACKED)) or feeds.get((body, ARENA_POSE)) or feeds.get((body, OWN_POSE))
    return feed if isinstance(feed, PoseFeed) else None


def _add_poses(log: MatchLog, wiring: Wiring, feeds: Feeds, timing: Timing) -> None:
    times = timing.times
    robots = [robot.name for robot in log.info.robots]
    spatial = any(robot.joints or wiring.profile(robot.name).flight for robot in log.info.robots)
    adrift = []
    for body in (*robots, BALL, *log.info.arena.obstacle_names):
        if feed := _pose_feed(feeds, body):
            log.add_poses(body, times[feed], np.array(feed.values) * [1, 1, spatial, 1, 1, 1, 1])
            log.pose_lags[body] = max(0.0, -timing.ahead[feed])
            if feed.wire.role != TRACKED:
                log.odometric.add(body)
            placed = wiring.profile(body).flight or (body in wiring.members and wiring.members[body].start)
            adrift += [body] if feed.wire.role == OWN_POSE and not placed else []
    if adrift and len(log.poses) > 1:
        log.notes.append(f"has only odometry of {listed(adrift)}; give each its 'start' in a --roster to place it")
    first = min(each.min() for each in times.values())
    obstacles = wiring.roster.obstacles if wiring.roster else ()
    for name, obstacle in zip(log.info.arena.obstacle_names, obstacles, strict=False):
        if obstacle.position:
            log.add_poses(name, np.array([first]), np.array([[*obstacle.position, 0, 1, 0, 0, 0]]))


def _add_steps(log: MatchLog, robot: Entrant, wiring: Wiring, feeds: Feeds, times: Times, pixels: bool) -> None:
    """Its policy's own steps if they were recorded, and else a step for each command."""
    name, roles = robot.name, wiring.profile(robot.name).readings
    sensors = {role: feed for role in (*roles, IMAGE) if (feed := feeds.get((name, role)))}
    if angles := sensors.get(JOINT_ANGLES):
        joints = robot.joints or angles.columns
        rows = np.column_stack([times[angles], by_name(np.array(angles.values), angles.columns, joints)])
        log.joints[name] = JointStates(joints, rows)
    if decisions := feeds.get((name, DECISION)):
        log.decisions[name] = Steps.of(list(zip(times[decisions].tolist(), decisions.values, strict=True)))
        return
    command = feeds.get((name, COMMAND))
    if not (pace := command or sensors.get(IMAGE) or next(iter(sensors.values()), None)):
        return
    if missing := [role for role in (COMMAND, *roles) if (name, role) not in feeds]:
        log.notes.append(f"has no {', '.join(dict.fromkeys(wiring.expected(name, role) for role in missing))}")
    time, count = times[pace], len(pace.values)
    sent = _ordered(robot, command) if command else np.empty((count, 0))
    if command and wiring.profile(name).flight:
        if poses := _pose_feed(feeds, name):
            sent = _in_own_frame(command, time, poses, log.poses[name])
        else:
            log.notes.append(f"has no pose of {name} to give its heading, so its commands stay in the driver's frame")
    columns = [Column(steps.COMMAND, np.arange(count), sent)]
    columns += [Column("last_command", np.arange(count) - 1, sent)] if command else []
    frozen = np.zeros(count, bool)
    for role, feed in sensors.items():
        latest = np.searchsorted(feed.order, pace.order, "right") - 1
        rows = np.where((latest >= 0) & (time - times[feed][latest] <= FRESH_SECONDS), latest, -1)
        # Two steps may share a reading just because the sensor is hardly faster than they are.
        usual = np.median(np.diff(times[feed])) if len(feed.values) > 1 else 0
        frozen |= (np.diff(latest, prepend=-2) == 0) & (time - times[feed][latest] > 1.5 * usual)
        columns.append(_frames(rows, feed, pixels) if role == IMAGE else Column(role, rows, _ordered(robot, feed)))
    log.decisions[name] = Steps(time, np.arange(count), np.full(count, "", object), frozen, tuple(columns))


def _ordered(robot: Entrant, feed: Feed) -> np.ndarray:
    """Its values, in the columns that a policy would have."""
    values = np.array(feed.values)
    if set(feed.columns) & set(robot.joints):
        return by_name(values, feed.columns, robot.joints)
    return values[:, :2] if robot.holonomic and feed.wire.role == COMMAND else values


def _in_own_frame(command: Feed, time: np.ndarray, poses: PoseFeed, track: np.ndarray) -> np.ndarray:
    """A drone's level commands. Its driver takes them in the fixed frame that its poses come in."""
    velocities = by_name(np.array(command.values), command.columns, ("x", "y", "z"))
    x, y, _ = rotate(poses.frame.orientation, list(velocities.T))
    track = track[np.argsort(track[:, 0])]
    own = (x + 1j * y) * np.exp(-1j * np.interp(time, track[:, 0], np.unwrap(track[:, 3])))
    return np.column_stack([own.real, own.imag])


def _frames(rows: np.ndarray, feed: Feed, pixels: bool) -> Column:
    if not pixels:
        return Column(IMAGE, rows.clip(max=0), np.zeros_like(feed.values[0])[None])
    new = np.array([True, *(a is not b for a, b in zip(feed.values, feed.values[1:], strict=False))])
    frames = np.array([frame for frame, kept in zip(feed.values, new, strict=True) if kept])
    return Column(IMAGE, np.where(rows >= 0, np.cumsum(new)[rows] - 1, -1), frames)
