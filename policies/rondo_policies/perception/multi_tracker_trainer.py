"""A multi-tracker in training. Every world has its filter, behind the detector or behind a simulated one.

The two halves learn apart. The detector is fitted to stills from all worlds, which are far less alike than one
world's frames, and the filter to what it was told in some of them.
"""

import torch
from torch import Tensor

from rondo_core.camera import IMAGE
from rondo_core.readings import SIDE, Readings
from rondo_core.robot.drive import length
from rondo_policies.common import ranks
from rondo_policies.config.settings import EstimatorSettings
from rondo_policies.perception.estimator import StateEstimator
from rondo_policies.perception.estimator_trainer import EstimatorTrainer, misbelief
from rondo_policies.perception.frame_store import FrameStore
from rondo_policies.perception.motion import EgoMotion
from rondo_policies.perception.multi_tracker import MultiTracker
from rondo_policies.perception.object_detector import Detections
from rondo_policies.perception.simulated_detector import SimulatedDetector, true_ends
from rondo_sim.env.environment import Environment
from rondo_sim.sensors.camera.detector import Detector

STRETCH, FOLLOWED, FILTER_BATCH = 16, 256, 1024
"""The filter's gradient flows back through so many looks, of so many first robots, with so many looks in a batch."""
STILL_SHARE, REUSE = 0.25, 4
"""After a rollout this share of the worlds is drawn once, and the detector is fitted to so many times those frames."""


class MultiTrackerTrainer(EstimatorTrainer):
    host_only = "_stills", "_level"

    def __init__(
        self, env: Environment, team: int, eyes: StateEstimator, worlds: int, settings: EstimatorSettings
    ) -> None:
        super().__init__(env, team, eyes, worlds, settings)
        assert isinstance(eyes.tracker, MultiTracker)
        self._tracker, self._geometry = eyes.tracker, Detector(env.rig(team), team)
        peaks, period = eyes.tracker.detector.peaks, eyes.every * env.period
        focal = env.rig(team).lens.fx
        self._simulated = SimulatedDetector(self._geometry.bodies(), peaks, eyes.landmarks.end, focal, period)
        self._stills: FrameStore | None = None

    def look(self, readings: Readings, truth: Readings, motion: EgoMotion, keep: Tensor) -> Readings:
        self._level = motion.level()
        return super().look(readings, truth, motion, keep)

    def learn(self, progress: float) -> dict[str, float]:
        return self._fit_the_detector(progress) | self._fit_the_filter(progress)

    def _look(self, frames: Tensor, motion: Tensor, tracks: Tensor, side: Tensor | None, truth: Readings) -> Tensor:
        tracker, drawn, simulated = self._tracker, len(frames), self._simulated(self._geometry.bodies(), self._kept)
        real = tracker.detector(frames, self._level[:drawn], side if side is None else side[:drawn])
        found = Detections(*(torch.cat([own, rest[drawn:]]) for own, rest in zip(real, simulated, strict=True)))
        look = *tracker.measure(found, motion), motion, tracks
        self._steps.append((*(values[:FOLLOWED] for values in (*look, self._kept)), self._targets(truth, FOLLOWED)))
        return tracker.take_in(*look)

    def _fit_the_filter(self, progress: float) -> dict[str, float]:
        tracker, errors = self._tracker, []
        for points, spreads, motion, before, keep, targets in self._batches(STRETCH, FILTER_BATCH):
            belief = tracker.belief(tracker.follow(points, spreads, [], motion, before[0], keep)[0].flatten(0, 1))
            targets = tracker.matched(belief.position.detach(), belief.spread.detach(), targets.flatten(0, 1))
            self._descend(misbelief(belief, targets).mean(), progress)
            errors.append(length(belief.position.detach() - targets[..., :2]))
        return self._medians(errors)

    def _fit_the_detector(self, progress: float) -> dict[str, float]:
        stills = self._draw_stills()
        self._stills = self._stills or FrameStore(stills)
        self._stills.add(stills)
        size, history = max(1, ranks.share(self._settings.batch)), []
        for _ in range(max(1, REUSE * len(stills[IMAGE]) // size)):
            batch = self._stills.sample(size)
            truth = (batch[name] for name in ("shown", "point", "ends"))
            losses = self._tracker.detector.losses(batch[IMAGE], batch["level"], batch.get(SIDE.name), *truth)
            self._descend(losses.sum(), progress)
            history.append(losses.detach())
        means = ranks.stacked(torch.stack(history).mean(0)).mean(0).tolist()
        return dict(zip(("detector/heat", "detector/places", "detector/ends"), means, strict=True))

    @torch.no_grad()
    def _draw_stills(self) -> dict[str, Tensor]:
        env, bodies, side = self._env, self._geometry.bodies(), self._side()
        worlds = torch.randperm(env.worlds, device=env.device)[: max(1, round(STILL_SHARE * env.worlds))]
        ends = true_ends(bodies.centre, bodies.forwards, self._eyes.landmarks.end)
        held = {"level": self._level, "shown": bodies.shown, "point": bodies.point, "ends": ends}
        held |= {} if side is None else {SIDE.name: side}
        stills = {name: values.unflatten(0, (env.worlds, -1))[worlds] for name, values in held.items()}
        stills[IMAGE] = env.seen(self._team, worlds=worlds)[IMAGE]
        return {name: values.flatten(0, 1) for name, values in stills.items()}
