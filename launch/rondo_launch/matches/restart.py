"""From a logged match to what the simulator needs to play on from a moment of it."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from rondo_assets import shipped_policies
from rondo_core.errors import RondoError
from rondo_core.log.steps import COMMAND, Steps
from rondo_core.policy_file import PolicyFile
from rondo_core.rules import BLUE, RED, TEAM_NAMES
from rondo_core.settings import validate
from rondo_launch.recipes.recipe import Recipe, load_recipe
from rondo_replay.analysis.offline_rollout import playable, rehearse
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match
from rondo_replay.match.object_track import ObjectTrack
from rondo_replay.match.track import Track, joint_angles
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.lineup import BUILT_IN, Side
from rondo_sim.robots.loading import load_robot
from rondo_sim.run.moments import last_rows, layouts, logged_bodies
from rondo_sim.run.restart import Start

STALE_SECONDS = 0.5
"""A pose older than this does not tell where a body was."""
SHORTEST_SPAN = 0.05
"""Motion capture is too noisy to give a velocity over less than this on either side, in seconds."""


def logged_recipe(match: Match, name: str | None, assignments: Iterable[str]) -> Recipe:
    """The recipe `name`, or else the log's own, with the game, the teams and the arena of the match."""
    info, source = match.info, next(iter(match.logs))
    if name:
        values = load_recipe(name).model_dump(mode="json")
        if (game := values["game"]["name"]) != info.game.name:
            raise RondoError(f"{source} is of {info.game.name}, and {name} of {game}; leave the recipe out")
    else:
        values = {key: value for key, value in info.recipe.items() if key in Scenario.model_fields}
        if "robot" not in values and info.robots and info.robots[0].model:
            values["robot"] = {"name": info.robots[0].model}
    values |= {"game": info.game.in_a_known_arena.model_dump(mode="json"), "arena": info.arena.model_dump(mode="json")}
    values |= {"teams": [len(match.team(team)) for team in (BLUE, RED)], "density": None, "failures": 0}
    return validate(Recipe, values, f"{name or 'the recipe'} with the game of {source}").overridden(assignments)


def logged_player(match: Match, team: int, flag: str) -> str | None:
    """What drove a team, as `--policy` names it. None if the log does not say."""
    if not (robot := next((robot for robot in match.team(team) if robot.player), None)):
        return None
    if robot.player in BUILT_IN:
        return robot.player
    shipped = shipped_policies()
    for name in sorted(shipped, key=lambda name: shipped[name].name != robot.player):
        if PolicyFile(shipped[name]).sha256 == robot.policy_sha256:
            return name
    raise RondoError(f"{TEAM_NAMES[team]} was driven by {robot.player!r}, which is not shipped; name it with {flag}")


def start_at(match: Match, at: float, scenario: Scenario, sides: Sequence[Side]) -> Start:
    """`at` is on the match's clock. The scenario and the sides are as `line_up` gives them."""
    episode, info = _episode_at(match, at), match.info
    if not scenario.teams[RED]:  # The goal is to be left empty.
        info = info.model_copy(update={"robots": tuple(match.team(BLUE))})
    posed = [body for body, track in match.tracks.items() if len(track)]
    bodies = logged_bodies(info, posed, scenario, str(next(iter(match.logs))))
    robots, robot = bodies[: sum(scenario.teams)], load_robot(scenario.robot)
    if unlike := {each.model for each in info.robots} - {
        "",
        *(each.name for t in (BLUE, RED) for each in scenario.kit(t)),
    }:
        raise RondoError(f"the log has the robot {min(unlike)!r}, and the recipe {robot.name!r}; leave the recipe out")

    period = 1 / info.control_rate
    tracks = [_leg(match, episode, body, at, max(STALE_SECONDS, period)) for body in bodies]
    tables = [_table(track, episode.changed_ends) for track in tracks]
    time = float(last_rows(tables, np.array([at]))[..., 0].max())
    span = period if info.source == "simulation" else SHORTEST_SPAN
    pillars = [np.array([[0, place.real, place.imag, 0]]) for place in match.obstacles(time)]
    layout = layouts(tables, pillars, np.array([time]), span, span)[:-1]
    if (
        outside := (abs(layout[0].real) > info.arena.size[0] / 2) | (abs(layout[0].imag) > info.arena.size[1] / 2)
    ).any():
        raise RondoError(f"--at {at:g}: {bodies[outside.argmax()]!r} is outside the arena then; choose another moment")

    times = time + np.array([-span, 0, span])
    before, now, after = last_rows(tables, times)
    seconds = (after[:, 0] - before[:, 0]).clip(span)
    earlier, later = (Rotation.from_quat(rows[:, 5:], scalar_first=True) for rows in (before, after))
    within = times.clip(episode.start, episode.end)
    joints = tuple(robot.drive.stance)
    angles = np.array([[joint_angles(match.joints[name], joint, within) for joint in joints] for name in robots])
    angles = angles.reshape(len(robots), len(joints), len(within))
    number = {name: index for index, name in enumerate(robots)}
    goals = {each.robot: each.place for each in episode.destinations if each.time <= time}
    return Start(
        seconds=time - episode.start,
        layout=layout,
        attitude=np.where([[track.flat] for track in tracks], np.nan, now[:, 4:]),
        climb=(after[:, 4] - before[:, 4]) / seconds,
        spin=(earlier.inv() * later).as_rotvec() / seconds[:, None],
        angles=angles[..., 1],
        joint_speeds=(angles[..., 2] - angles[..., 0]) / max(np.ptp(within), span),
        commands=np.array([_last_command(match, name, episode, time, robot.drive.command.columns) for name in robots]),
        captured={
            number[each.evader]: number.get(each.pursuer or "", 0)
            for each in episode.captures
            if each.time <= time and each.evader in number
        },
        failed=tuple(number[name] for name, when in episode.failed_at().items() if when <= time and name in number),
        memories={number[name]: past for name, past in _memories(match, time, sides).items() if name in number},
        goals={number[name]: place for name, place in goals.items() if name in number and place is not None},
        drawn=next(iter(match.drawn(episode, np.array([time]))), ()),
    )


def _episode_at(match: Match, at: float) -> Episode:
    if episode := next((each for each in match.episodes if each.start - 1e-3 <= at < each.end - 1e-6), None):
        return episode
    nearest = min(match.episodes, key=lambda each: max(each.start - at, at - each.end))
    raise RondoError(
        f"--at {at:g}: nothing is being played then; the nearest episode runs from {nearest.start:.3f} s until "
        f"{nearest.end:.3f} s"
    )


def _leg(match: Match, episode: Episode, body: str, at: float, stale: float) -> Track:
    """The poses around `at` that the body really moved through, so that no jump is taken for a speed."""
    is_object = any(body == each.name for each in match.area.movables)
    track = ObjectTrack(match, episode, body).leg(at + 1e-6) if is_object else match.track(body, episode)
    now = max(0, int(np.searchsorted(track.time, at + 1e-6)) - 1)
    if not len(track) or abs(track.time[now] - at) > stale:
        raise RondoError(f"--at {at:g}: the log has no pose of {body!r} within {stale:g} s; choose another moment")
    legs = np.append(0, np.cumsum(~track.driven))
    return track[legs == legs[now]]


def _table(track: Track, changed_ends: bool) -> np.ndarray:
    """`[sample, 9]`: time, x, y, yaw, the height, and a quaternion of unit length. In them blue attacks +x."""
    length = np.linalg.norm(track.attitude[:, 1:], axis=1, keepdims=True)
    turn = np.where(length > 0, track.attitude[:, 1:] / length.clip(1e-9), [1, 0, 0, 0])
    position, heading = track.position, track.heading
    if changed_ends:  # Half a turn about z.
        position, heading, turn = -position, -heading, turn[:, ::-1] * [-1, -1, 1, 1]
    planar = track.time, position.real, position.imag, np.angle(heading)
    return np.column_stack([*planar, track.attitude[:, 0], turn])


def _last_command(match: Match, robot: str, episode: Episode, time: float, columns: tuple[str, ...]) -> np.ndarray:
    steps = match.decisions[robot]
    times, sent = steps[(steps.time >= episode.start) & (steps.time < time - 1e-6)].series(COMMAND, (len(columns),))
    return sent[-1] if len(times) and time - times[-1] <= STALE_SECONDS + 1e-6 else np.full(len(columns), np.nan)


def _steps_before(match: Match, robot: str, time: float) -> Steps:
    """Those since its memory was last blank."""
    steps = match.decisions[robot]
    blank = steps.time[(steps.step == 0) & (steps.time < time + 1e-6)].max(initial=-np.inf)
    return steps[(steps.time >= blank) & (steps.time < time - 1e-6)]


def _memories(match: Match, time: float, sides: Sequence[Side]) -> dict[str, tuple[np.ndarray, int]]:
    """Each side's policy is run on its robots' readings until then. One that reads what the log lacks begins blank."""
    memories = {}
    for team, policy in enumerate(sides):
        if not isinstance(policy, PolicyFile):
            continue
        try:
            robots = [robot for robot in playable(match, policy) if robot.team == team]
        except RondoError:
            continue
        for robot in robots:
            run = rehearse(match, robot, policy, _steps_before(match, robot.name, time))
            if run.steps and time - run.steps.time[-1] <= STALE_SECONDS + 1e-6:
                memories[robot.name] = run.memory[-1], int(run.steps.step[-1]) + 1
    return memories
