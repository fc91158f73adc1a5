"""Moments from match logs, simulated or real, as places for episodes to start."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from rondo_core.errors import RondoError
from rondo_core.log.reader import MatchLog, read_log
from rondo_sim.env.environment import Environment
from rondo_sim.run.moments import last_rows, layouts, logged_bodies
from rondo_sim.world.state import Layout

SPACING = 0.5
"""Between moments, in seconds. Moments keep twice this far from an episode's end and from a restart."""
SPAN = 0.2
"""A velocity is the change of position over this many seconds."""
HIGHEST_FLOOR = 0.002
"""Bodies are set down at a height of 0, so not where the floor has risen by this much, in metres."""
MOST_MOMENTS = 1_000_000


class LoggedMoments:
    def __init__(self, paths: Sequence[str], env: Environment) -> None:
        if env.simulation.floor_plans.varied:
            raise RondoError("training.logged_starts: the worlds' floor plans differ; give the log's as arena.walls")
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
    scenario = env.scenario
    bodies = logged_bodies(log.info, log.poses, scenario, f"training.logged_starts: {log.path}")
    moving, fixed = ([log.poses[name] for name in names] for names in (bodies, scenario.arena.obstacle_names))
    times = _times_in_play(log, bodies[0])
    *fields, ages = layouts(moving, fixed, times, back=SPAN)
    position, heading, obstacles, velocity = (values * _blues_attack(log, times) for values in fields)
    x, y = (side / 2 for side in scenario.arena.size)
    inside = (abs(position.real) < x) & (abs(position.imag) < y)
    sound = inside & (env.task.floor_height(position) < HIGHEST_FLOOR) & (ages < SPAN)
    usable = (sound & np.isfinite(velocity) & np.isfinite(heading)).all(1)
    if not usable.any():
        raise RondoError(f"training.logged_starts: {log.path} has no moment in play at which every pose is known")
    return position[usable], heading[usable], obstacles[usable], velocity[usable]


def _times_in_play(log: MatchLog, body: str) -> np.ndarray:
    """Play runs from a start or a restart to whatever happens next. After a capture, not everyone is in it."""
    events = [(time, event) for time, event in log.events if event.kind != "memory"]
    ends = [*(time for time, _ in events[1:]), log.poses[body][-1, 0]]
    stretches = [
        np.arange(time + 2 * SPACING, min(end, ends[-1]) - 2 * SPACING, SPACING)
        for (time, event), end in zip(events, ends, strict=False)
        if event.kind in ("start", "restart")
    ]
    return np.concatenate([np.zeros(0), *stretches])


def _blues_attack(log: MatchLog, times: np.ndarray) -> np.ndarray:
    """`[time, 1]`: the sign of x at the end that blue plays towards."""
    starts = [(time, 1 - 2 * event.changed_ends) for time, event in log.events if event.kind == "start"]
    return last_rows([np.array([(-np.inf, 1), *starts])], times)[..., 1]
