"""Logged poses, from simulation or from robots, as places for the simulator to start from."""

from collections.abc import Collection, Sequence

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.log.format import MatchInfo
from rondo_core.rules import BLUE, RED
from rondo_sim.env.scenario import Scenario


def logged_bodies(info: MatchInfo, posed: Collection[str], scenario: Scenario, source: str) -> list[str]:
    """The log's names for a `Layout`'s bodies. It must be of this game, and have `posed` them and the obstacles."""
    teams = [[robot.name for robot in info.robots if robot.team == team] for team in (BLUE, RED)]
    for key, theirs, ours in (
        ("game.name", info.game.name, scenario.game.name),
        ("teams", [*map(len, teams)], list(scenario.teams)),
        ("arena", info.arena.model_dump_json(), scenario.arena.model_dump_json()),
    ):
        if theirs != ours:
            raise RondoError(f"{source} has {key} {theirs}, and the recipe {ours}")
    bodies = teams[BLUE] + teams[RED] + [each.name for each in scenario.area.movables]
    if missing := [name for name in bodies + info.arena.obstacle_names if name not in posed]:
        raise RondoError(f"{source} has no poses of {missing[0]}")
    return bodies


def last_rows(tables: Sequence[np.ndarray], times: np.ndarray) -> np.ndarray:
    """Of each table, whose rows begin with a time, the last row until then: `[time, table, column]`."""
    rows = [table[(np.searchsorted(table[:, 0], times + 1e-6) - 1).clip(0)] for table in tables]
    return np.stack(rows, 1) if rows else np.zeros((len(times), 0, 4))


def layouts(
    bodies: Sequence[np.ndarray], obstacles: Sequence[np.ndarray], times: np.ndarray, back: float, ahead: float = 0.0
) -> tuple[np.ndarray, ...]:
    """A `Layout`'s fields at `times`, and then the age of each body's pose. Tables begin with time, x, y and yaw.

    A velocity is the change of position from `back` seconds before to `ahead` seconds after.
    """
    now, before, after = (last_rows(bodies, when) for when in (times, times - back, times + ahead))
    position, earlier, later, pillars = (
        rows[..., 1] + 1j * rows[..., 2] for rows in (now, before, after, last_rows(obstacles, times))
    )
    velocity = (later - earlier) / (after[..., 0] - before[..., 0]).clip((back + ahead) / 2)
    return position, np.exp(1j * now[..., 3]), pillars, velocity, abs(times[:, None] - now[..., 0])
