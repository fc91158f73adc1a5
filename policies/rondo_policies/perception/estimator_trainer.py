"""A policy's eyes in training: they serve its robots in a rollout, and are fitted to the truth after it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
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
from rondo_policies.perception.estimator import StateEstimator, untallied
from rondo_policies.perception.landmarks import SURE, UNCERTAINTY
from rondo_policies.perception.motion import EgoMotion
from rondo_policies.perception.tracker import Belief, Tracker
from rondo_sim.env.environment import Environment

STRETCH = 8
"""Looks that a gradient flows back through. The filter remembers for longer by itself."""
SPEED_SCALE = 0.2
"""An error of velocity this large, in m/s, costs as much as one of position by its spread."""


class EstimatorTrainer(ABC):
    def __init__(
        self, env: Environment, team: int, eyes: StateEstimator, worlds: int, settings: EstimatorSettings
    ) -> None:
        """Only the first `worlds` are rendered, and all of them look at the same steps."""
        self._env, self._eyes, self._worlds, self._settings = env, eyes, worlds, settings
        self._team, self._ticks = team, 0
        self._rows = (env.worlds if settings.simulated else worlds) * env.scenario.teams[team]
        """So many first robots act on what they believe."""
        self._either_side = settings.either_side and env.scenario.task.sides_alike
        self._state = torch.zeros(self._rows, eyes.state_size, device=env.device)
        self._kept = torch.ones_like(self._state[:, :1])
        self._steps: list[tuple[Tensor, ...]] = []
        self._optimizer = torch.optim.AdamW(eyes.parameters(), betas=(0.9, 0.99), weight_decay=0.01, fused=True)

    @torch.no_grad()
    def look(self, readings: Readings, truth: Readings, motion: EgoMotion, keep: Tensor) -> Readings:
        """Motion capture's `readings`, with some rows replaced by what their robots believe."""
        eyes, rows = self._eyes, self._rows
        motion, self._kept = EgoMotion(*(values[:rows] for values in motion)), self._kept * keep[:rows]
        self._state = eyes.move(self._state * keep[:rows], motion)
        side = self._side()
        if not self._ticks:
            frames = self._env.seen(self._team, worlds=slice(self._worlds))[IMAGE].flatten(0, 1)
            tracks = self._look(frames, *eyes.since(self._state, motion), side, truth)
            self._state, self._kept = untallied(tracks), torch.ones_like(self._kept)
        self._ticks = (self._ticks + 1) % eyes.every
        believed = eyes.readings(self._state, side)
        merged = {UNCERTAINTY: pad(believed[UNCERTAINTY], (0, 0, 0, len(keep) - rows))}
        for name, values in readings.items():
            own = believed.get(name, values[:rows])
            own = pad(own, (0, 0, 0, values.shape[1] - own.shape[1])) if own.ndim == 3 else own
            merged[name] = torch.cat([own, values[rows:]])
        return merged

    @abstractmethod
    def learn(self, progress: float) -> dict[str, float]:
        """Fit to the looks since the last call; returns the curves."""

    def state(self) -> dict[str, Any]:
        return {"eyes": self._eyes.state_dict(), "optimizer": self._optimizer.state_dict()}

    def restore(self, state: dict[str, Any]) -> None:
        self._eyes.load_state_dict(state["eyes"])
        self._optimizer.load_state_dict(state["optimizer"])

    @abstractmethod
    def _look(self, frames: Tensor, motion: Tensor, tracks: Tensor, side: Tensor | None, truth: Readings) -> Tensor:
        """The tracker's next state. It adds to `_steps`."""

    def _side(self) -> Tensor | None:
        return self._env.side_shown(self._team).flatten(0, 1)[: self._rows] if self._either_side else None

    def _targets(self, truth: Readings, rows: int) -> Tensor:
        return self._eyes.landmarks.truth({name: values[:rows] for name, values in truth.items()})

    def _batches(self, stretch: int, looks: int) -> Iterator[list[Tensor]]:
        """It uses up `_steps`. Each stretch of each robot is a sequence of its own, and a batch has so many `looks`."""
        if not (stretch := min(stretch, len(self._steps))):
            return
        recent, self._steps = self._steps[len(self._steps) % stretch :], []
        sequences = [
            torch.stack(values).unflatten(0, (-1, stretch)).transpose(0, 1).flatten(1, 2)
            for values in zip(*recent, strict=True)
        ]
        count, device = sequences[0].shape[1], self._env.device
        order = torch.cat([torch.randperm(count, device=device) for _ in range(self._settings.epochs)])
        for batch in order.split(max(1, ranks.share(looks // stretch))):
            yield [values.index_select(1, batch) for values in sequences]

    def _descend(self, loss: Tensor, progress: float) -> None:
        self._optimizer.param_groups[0]["lr"] = self._settings.rate(progress)
        self._optimizer.zero_grad()
        loss.backward()
        ranks.average_gradients(self._eyes.parameters())
        nn.utils.clip_grad_norm_(self._eyes.parameters(), 1.0, foreach=True)
        self._optimizer.step()

    def _medians(self, errors: list[Tensor], group: str = "sight") -> dict[str, float]:
        """Of each landmark's errors `[look, landmark, 1]`, in metres."""
        if not errors:
            return {}
        medians = ranks.stacked(torch.cat(errors)).flatten(0, 1).median(0).values.flatten().tolist()
        return {f"{group}/{name}": error for name, error in zip(self._eyes.landmarks.names, medians, strict=True)}


class TrackerTrainer(EstimatorTrainer):
    """The encoder and the filter are fitted as one, to each rollout's frames."""

    @property
    def _tracker(self) -> Tracker:
        assert isinstance(self._eyes.tracker, Tracker)
        return self._eyes.tracker

    def learn(self, progress: float) -> dict[str, float]:
        tracker, errors = self._tracker, []
        for frames, motion, before, keep, targets in self._batches(STRETCH, self._settings.batch):
            states, detection = tracker(frames, motion, before[0], keep)
            belief, (position, _, there) = tracker.belief(states), targets.split([2, 2, 1], -1)
            miss = tracker.miss(detection, motion, position) * constant(self._eyes.landmarks.visible, position)[:, None]
            loss = misbelief(belief, targets) + there * (surprise(detection.belief, position) / 2 + miss)
            self._descend(loss.mean(), progress)
            errors.append(length(belief.position.detach() - position).flatten(0, 1))
        return self._medians(errors)

    def _look(self, frames: Tensor, motion: Tensor, tracks: Tensor, side: Tensor | None, truth: Readings) -> Tensor:
        targets = self._eyes.landmarks.as_side(self._targets(truth, self._rows), side)
        self._steps.append((frames, motion, tracks, self._kept, targets))
        return self._tracker.look(frames, motion, tracks, side)


def misbelief(belief: Belief, targets: Tensor) -> Tensor:
    """The filter's loss for each landmark, given `Landmarks.truth`."""
    position, velocity, there = targets.split([2, 2, 1], -1)
    lag = length(belief.velocity - velocity) * (belief.spread < SURE) / SPEED_SCALE
    return there * (surprise(belief, position) + lag)


def surprise(belief: Belief, position: Tensor) -> Tensor:
    """The negative log of a planar Laplace density, whose long tail forgives what could not be seen."""
    return length(belief.position - position) / belief.spread + 2 * belief.spread.log()
