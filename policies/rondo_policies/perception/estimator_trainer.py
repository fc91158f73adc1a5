"""A policy's eyes in training: they serve the students' worlds, and are fitted to the truth after each rollout."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from rondo_core.camera import IMAGE
from rondo_core.readings import Readings
from rondo_core.robot.drive import length
from rondo_policies.common import ranks
from rondo_policies.common.constants import constant
from rondo_policies.config.settings import EstimatorSettings
from rondo_policies.perception.estimator import StateEstimator
from rondo_policies.perception.landmarks import SURE, UNCERTAINTY
from rondo_policies.perception.motion import EgoMotion
from rondo_policies.perception.tracker import Belief
from rondo_sim.env.environment import Environment

STRETCH = 8
"""Looks that a gradient flows back through. The filter remembers for longer by itself."""
SPEED_SCALE = 0.2
"""An error of velocity this large, in m/s, costs as much as one of position by its spread."""


class EstimatorTrainer:
    def __init__(
        self, env: Environment, team: int, eyes: StateEstimator, worlds: int, settings: EstimatorSettings
    ) -> None:
        """Only the first `worlds` are rendered, and all of them look at the same steps."""
        self._env, self._eyes, self._worlds, self._settings = env, eyes, worlds, settings
        self._team, self._rows, self._ticks = team, worlds * env.scenario.teams[team], 0
        self._either_side = settings.either_side and env.scenario.task.sides_alike
        self._state = torch.zeros(self._rows, eyes.state_size, device=env.device)
        self._kept = torch.ones_like(self._state[:, :1])
        self._steps: list[tuple[Tensor, ...]] = []
        self._optimizer = torch.optim.AdamW(eyes.parameters(), betas=(0.9, 0.99), weight_decay=0.01, fused=True)

    @torch.no_grad()
    def look(self, readings: Readings, truth: Readings, motion: EgoMotion, keep: Tensor) -> Readings:
        """Motion capture's `readings`, with the rendered worlds' rows replaced by what their robots believe."""
        eyes, rows = self._eyes, self._rows
        motion, self._kept = EgoMotion(*(values[:rows] for values in motion)), self._kept * keep[:rows]
        self._state = eyes.move(self._state * keep[:rows], motion)
        side = self._env.side_shown(self._team).flatten(0, 1)[:rows] if self._either_side else None
        if not self._ticks:
            frames = self._env.seen(self._team, worlds=slice(self._worlds))[IMAGE].flatten(0, 1)
            look = frames, *eyes.since(self._state, motion)
            targets = eyes.landmarks.truth({name: values[:rows] for name, values in truth.items()})
            self._steps.append((*look, self._kept, eyes.landmarks.as_side(targets, side)))
            self._state, self._kept = eyes.look(*look), torch.ones_like(self._kept)
        self._ticks = (self._ticks + 1) % eyes.every
        believed = eyes.readings(self._state, side)
        merged = {UNCERTAINTY: pad(believed[UNCERTAINTY], (0, 0, 0, len(keep) - rows))}
        for name, values in readings.items():
            own = believed.get(name, values[:rows])
            own = pad(own, (0, 0, 0, values.shape[1] - own.shape[1])) if own.ndim == 3 else own
            merged[name] = torch.cat([own, values[rows:]])
        return merged

    def learn(self, progress: float) -> dict[str, float]:
        """Fit to the frames since the last call; returns the median error of each landmark, in metres."""
        tracker, settings = self._eyes.tracker, self._settings
        if not (stretch := min(STRETCH, len(self._steps))):
            return {}
        recent, self._steps = self._steps[len(self._steps) % stretch :], []
        # Each stretch of each robot becomes a sequence of its own.
        sequences = [
            torch.stack(values).unflatten(0, (-1, stretch)).transpose(0, 1).flatten(1, 2)
            for values in zip(*recent, strict=True)
        ]
        self._optimizer.param_groups[0]["lr"] = settings.rate(progress)
        errors = []
        order = torch.cat(
            [torch.randperm(sequences[0].shape[1], device=self._env.device) for _ in range(settings.epochs)]
        )
        for batch in order.split(max(1, ranks.share(settings.batch // stretch))):
            frames, motion, before, keep, targets = (values.index_select(1, batch) for values in sequences)
            states, detection = tracker(frames, motion, before[0], keep)
            belief, (position, velocity, there) = tracker.belief(states), targets.split([2, 2, 1], -1)
            lag = length(belief.velocity - velocity) * (belief.spread < SURE) / SPEED_SCALE
            miss = tracker.miss(detection, motion, position) * constant(self._eyes.landmarks.visible, position)[:, None]
            loss = there * (_surprise(belief, position) + _surprise(detection.belief, position) / 2 + lag + miss)
            self._optimizer.zero_grad()
            loss.mean().backward()
            ranks.average_gradients(self._eyes.parameters())
            nn.utils.clip_grad_norm_(tracker.parameters(), 1.0, foreach=True)
            self._optimizer.step()
            errors.append(length(belief.position.detach() - position).flatten(0, 1))
        medians = ranks.stacked(torch.cat(errors)).flatten(0, 1).median(0).values.flatten().tolist()
        return {f"sight/{name}": error for name, error in zip(self._eyes.landmarks.names, medians, strict=True)}

    def state(self) -> dict[str, Any]:
        return {"eyes": self._eyes.state_dict(), "optimizer": self._optimizer.state_dict()}

    def restore(self, state: dict[str, Any]) -> None:
        self._eyes.load_state_dict(state["eyes"])
        self._optimizer.load_state_dict(state["optimizer"])


def _surprise(belief: Belief, position: Tensor) -> Tensor:
    """The negative log of a planar Laplace density, whose long tail forgives what could not be seen."""
    return length(belief.position - position) / belief.spread + 2 * belief.spread.log()
