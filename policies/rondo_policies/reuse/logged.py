"""Moments from match logs, simulated or real, as places for episodes to start."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from rondo_core.errors import RondoError
from rondo_core.log.reader import MatchLog, read_log
from rondo_core.rules import BALL, BLUE, RED
from rondo_sim.environment import Environment
from rondo_sim.simulation import Layout

SPACING = 0.5
"""Between moments, in seconds. Moments keep twice this far from an episode's end and from a restart."""
SPAN = 0.2
"""A velocity is the change of position over this many seconds."""
MOST_MOMENTS = 1_000_000


class LoggedMoments:
    def __init__(self, paths: Sequence[str], env: Environment) -> None:
        self._generator = env.simulation.generator
        found = [_moments(read_log(Path(path)), env) for path in paths]
        columns = [np.concatenate(column) for column in zip(*found, strict=True)]
        thinning = 1 + len(columns[0]) // MOST_MOMENTS
        self._all = Layout(*(torch.tensor(c[::thinning], dtype=torch.complex64, device=env.device) for c in columns))

    def draw(self, worlds: int) -> Layout:
        count, device = len(self._all.position), self._generator.device
        return self._all[torch.randint(count, (worlds,), generator=self._generator, device=device)]


def _moments(log: MatchLog, env: Environment) -> tuple[np.ndarray, ...]:
    """A `Layout`'s fields."""
    info, scenario = log.info, env.scenario
    teams = [[robot.name for robot in info.robots if robot.team == team] for team in (BLUE, RED)]
    for key, theirs, ours in (
        ("game.name", info.game.name, scenario.game.name),
        ("teams", [*map(len, teams)], list(scenario.teams)),
        ("arena", info.arena.model_dump_json(), scenario.arena.model_dump_json()),
    ):
        if theirs != ours:
            raise RondoError(f"training.logged_starts: {log.path} has {key} {theirs}, and the recipe {ours}")
    bodies = teams[BLUE] + teams[RED] + env.simulation.scene.balls * [BALL]
    if missing := [name for name in bodies + info.arena.obstacle_names if name not in log.poses]:
        raise RondoError(f"training.logged_starts: {log.path} has no poses of {missing[0]}")

    times = _times_in_play(log, bodies[0])

    def at(names: list[str], when: np.ndarray) -> np.ndarray:
        """The last poses until then: `[time, name, 4]`."""
        poses = [log.poses[name] for name in names]
        rows = [track[(np.searchsorted(track[:, 0], when + 1e-6) - 1).clip(0)] for track in poses]
        return np.stack(rows, 1) if rows else np.zeros((len(when), 0, 4))

    now, before, pillars = at(bodies, times), at(bodies, times - SPAN), at(info.arena.obstacle_names, times)
    position, earlier, obstacles = (poses[..., 1] + 1j * poses[..., 2] for poses in (now, before, pillars))
    velocity = (position - earlier) / (now[..., 0] - before[..., 0]).clip(SPAN / 2)
    x, y = (side / 2 for side in scenario.arena.size)
    if pitch := scenario.pitch:  # Bodies are set down at the floor's height, so not far up the border.
        x, y = (line + 2 * pitch.rules.ball_radius for line in (pitch.goal_line, pitch.touchline))
    sound = (abs(position.real) < x) & (abs(position.imag) < y) & (abs(times[:, None] - now[..., 0]) < SPAN)
    usable = (sound & np.isfinite(velocity) & np.isfinite(now[..., 3])).all(1)
    if not usable.any():
        raise RondoError(f"training.logged_starts: {log.path} has no moment in play at which every pose is known")
    return position[usable], np.exp(1j * now[usable, :, 3]), obstacles[usable], velocity[usable]


def _times_in_play(log: MatchLog, body: str) -> np.ndarray:
    """Play runs from a start or a restart to whatever happens next. After a capture, not everyone is in it."""
    ends = [*(time for time, _ in log.events[1:]), log.poses[body][-1, 0]]
    stretches = [
        np.arange(time + 2 * SPACING, min(end, ends[-1]) - 2 * SPACING, SPACING)
        for (time, event), end in zip(log.events, ends, strict=False)
        if event.kind in ("start", "restart")
    ]
    return np.concatenate([np.zeros(0), *stretches])
