"""Scores over many episodes, with randomisation, noise and delay on."""

import logging
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from dataclasses import field as default
from typing import Any

import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_core.rules import BLUE, RED
from rondo_sim.backends import Compute
from rondo_sim.common.neighbours import gather, nearest
from rondo_sim.env.environment import Environment, seed_for
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.lineup import Side, field, line_up
from rondo_sim.tasks.task import TOUCHING

ROBOTS_AT_ONCE = 2000
STEADYING = "run `rondo check` on the robot, or narrow the randomisation"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scores:
    """From the side of the recipe's own team."""

    episodes: int
    """Those that were scored."""
    win_rate: float
    loss_rate: float
    draw_rate: float
    """Soccer with no goal in time."""
    win_rate_ci95: tuple[float, float]
    mean_seconds: float
    teammate_contact_rate: float
    """The share of episodes in which two of its robots touched."""
    diverged_episodes: int = 0
    """Further episodes whose physics blew up. They say nothing of either side, and are in no other figure."""
    figures: dict[str, float | None] = default(default_factory=dict)
    """The game's own. One that no episode gave occasion for is None."""

    def flat(self) -> dict[str, Any]:
        values = asdict(self)
        figures = values.pop("figures")
        return values | {"win_rate_ci95": list(self.win_rate_ci95)} | figures


def evaluate(
    scenario: Scenario,
    policy: Side,
    opponent: Side,
    episodes: int,
    seed: int,
    compute: Compute,
    on_progress: Callable[[int], object] = lambda episodes: None,
    prepare: Callable[[Environment], object] | None = None,
) -> Scores:
    """Each episode has a world of its own. Taking the first ones to end instead would favour quick wins.

    `prepare` may change each environment before play.
    """
    scenario, (blue, red) = line_up(scenario, policy, opponent)
    at_once = max(1, ROBOTS_AT_ONCE // sum(scenario.teams))
    results = []
    sums: dict[str, Tensor] = {}
    for first in range(0, episodes, at_once):
        worlds = min(at_once, episodes - first)
        env = Environment(scenario, worlds, seed_for("evaluation", seed, first), compute, rewarded=False)
        if prepare:
            prepare(env)
        results.append(_first_episodes(env, blue, red, sums, on_progress))
    wins, losses, steps, contacts, diverged = torch.cat(results, 1).sum(1).tolist()
    if diverged == episodes:
        raise RondoError(f"the physics diverged in all {episodes:,} episodes, so there is no score; {STEADYING}")
    if diverged:
        log.warning(
            "The physics diverged in %d of %d episodes, which are not scored; %s.", diverged, episodes, STEADYING
        )
    episodes -= diverged
    figures = {name: round(float(total / count), 4) if count else None for name, (total, count) in sums.items()}
    return Scores(
        episodes=episodes,
        win_rate=wins / episodes,
        loss_rate=losses / episodes,
        draw_rate=(episodes - wins - losses) / episodes,
        win_rate_ci95=wilson_interval(wins, episodes),
        mean_seconds=round(figures.pop("mean_seconds", None) or steps * env.period / episodes, 3),
        teammate_contact_rate=contacts / episodes,
        diverged_episodes=diverged,
        figures=figures,
    )


def wilson_interval(successes: int, trials: int, z: float = 1.959964) -> tuple[float, float]:
    centre = successes + z * z / 2
    half = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4)
    return round((centre - half) / (trials + z * z), 4), round((centre + half) / (trials + z * z), 4)


@torch.inference_mode()
def _first_episodes(
    env: Environment, blue: Side, red: Side, sums: dict[str, Tensor], on_progress: Callable[[int], object]
) -> Tensor:
    """`[5, world]`: won, lost, steps, teammates touched, and diverged; where it did, the others are 0.

    `sums` gathers a total and a count for each figure.
    """
    players = field(blue, env, BLUE), field(red, env, RED)
    sign = 1 - 2 * env.scenario.side
    playing, steps = env.fresh.clone(), torch.zeros_like(env.steps)
    won, lost, touched, diverged = (~playing for _ in range(4))
    by_world: dict[str, Tensor] = {}
    while playing.any():
        outcome = env.step(*(player.act() for player in players))
        diverged |= playing & outcome.diverged
        touched |= playing & _touching(env)
        won |= playing & (outcome.result == sign)
        lost |= playing & (outcome.result == -sign)
        steps += playing
        over = playing & (outcome.ended | outcome.diverged)
        for name, (values, counts) in env.task.figures(over).items():
            counts = counts & playing
            by_world[name] = by_world.get(name, 0) + torch.stack([torch.where(counts, values, 0.0), counts]).double()
        playing &= ~over
        on_progress(int(over.sum()))
    for name, values in by_world.items():
        sums[name] = sums.get(name, 0) + values[:, ~diverged].sum(1)
    return torch.cat([torch.stack([won, lost, steps, touched]) * ~diverged, diverged[None]])


def _touching(env: Environment) -> Tensor:
    """The worlds in which two of the recipe's own robots touch."""
    members, fleet = env.teams[env.scenario.side], env.fleets[env.scenario.side]
    team, there = env.state.position[:, members], (env.alive | env.broken)[:, members]
    others, distance = (found[..., 1:] for found in nearest(team, team, there, 4, 2 * fleet.largest + TOUCHING))
    if env.state.height is not None:
        height = env.state.height[:, members]
        distance = torch.hypot(distance, height[..., None] - gather(height, others))
    return (there[..., None] & (distance < fleet.radii[:, None] + fleet.radii[others] + TOUCHING)).flatten(1).any(1)
