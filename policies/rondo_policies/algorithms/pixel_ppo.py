"""PPO for a pixel policy. Its teacher is the same memory and actor, which see through a simulated detector.

The policy gradient reaches every layer. Two further losses hasten it: the encoder is fitted to what each frame holds,
also on frames from earlier rollouts, and the memory to where things are. A head has a third, `Curiosity`.
"""

from collections.abc import Mapping
from typing import Any

import torch
from tensordict import TensorDict
from torch import Tensor, nn
from torch.nn.functional import pad, smooth_l1_loss

from rondo_core.camera import IMAGE
from rondo_core.readings import SIDE
from rondo_policies.adapters.features import BODY
from rondo_policies.adapters.legged_pixels import head_angles
from rondo_policies.adapters.neck import GAZE_SIZE
from rondo_policies.adapters.pixels import MOTION
from rondo_policies.adapters.skills import BALL_SIZE
from rondo_policies.algorithms.curiosity import Curiosity
from rondo_policies.algorithms.minibatches import Minibatch
from rondo_policies.algorithms.ppo import Stage, StudentPPO, masked_mean
from rondo_policies.algorithms.teacher_student import DEVIATIONS, Gaussian
from rondo_policies.common import ranks
from rondo_policies.config.settings import Training
from rondo_policies.networks.pixel_actor import LeggedPixelActor, PixelActor
from rondo_policies.networks.student import Student
from rondo_policies.perception.frame_store import FrameStore
from rondo_policies.perception.percept import PERCEPT, TRUE_PERCEPT, Percept
from rondo_policies.perception.pixel_feed import SIGHT_LINES, STILL, WHEREABOUTS, by_landmark
from rondo_policies.policy.view import KEEP

OF_A_FRAME = (IMAGE, MOTION, SIDE.name, TRUE_PERCEPT)


class PixelLearner(nn.Module):
    """In the place of `TeacherStudent`."""

    def __init__(self, student: PixelActor, observations: Mapping[str, Tensor], settings: Training) -> None:
        super().__init__()
        self.student = student
        self.whereabouts = nn.Linear(student.sight.latent_size, observations[WHEREABOUTS].shape[-1])
        self.distribution = Gaussian(student.actions, settings.exploration, DEVIATIONS, std_type="log")

    def forward(self, observations: Mapping[str, Tensor], memory: Tensor) -> tuple[Tensor, Tensor]:
        """Set `distribution` for observations `[time, robot, ...]`, which hold each robot's percept."""
        embedding = self.student.embed(observations)
        latent, memory = self.student.recall(embedding, memory, observations[KEEP])
        self.distribution.update(self.student.action(embedding, latent))
        return latent, memory

    def mistakes(self, observations: Mapping[str, Tensor], latent: Tensor) -> Tensor:
        """`[time, robot, landmark]`: how far its memory is from where things are. What its feet feel is the last's."""
        believed = self.whereabouts(latent[..., : self.whereabouts.in_features]).float()
        errors = smooth_l1_loss(believed, observations[WHEREABOUTS].float(), reduction="none", beta=0.1)
        mistakes = by_landmark(errors) / errors.shape[-1]
        if isinstance(self.student, LeggedPixelActor):
            felt, ball = self.student.ball_felt(latent), observations[BODY][..., -BALL_SIZE:].float()
            numb = smooth_l1_loss(felt, ball, reduction="none", beta=0.1).mean(-1, keepdim=True)
            mistakes = mistakes + pad(numb, (mistakes.shape[-1] - 1, 0))
        return mistakes


class PixelPPO(StudentPPO):
    actor: PixelLearner  # type: ignore[assignment]
    _looked: tuple[tuple[Percept, Tensor], dict[str, Tensor]] | None
    """What the encoder made of the students' frames in the last `_run`, and those frames."""

    def __init__(self, observations: TensorDict, student: Student, settings: Training, stage: Stage) -> None:
        super().__init__(observations, student, settings, stage)
        self._encoder, self._settings = self.actor.student.sight.encoder, settings.sight
        self._encoder_rate = torch.tensor(settings.sight.learning_rate, device=self.device)
        self._encoder_optimizer = torch.optim.AdamW(
            self._encoder.parameters(),
            self._encoder_rate,
            betas=(0.9, 0.99),
            weight_decay=0.01,
            fused=True,
            capturable=self._encoder_rate.is_cuda,
        )
        self._frames = FrameStore({name: observations[name] for name in OF_A_FRAME})
        self.fits = torch.zeros(2, device=self.device)
        self._curiosity = Curiosity(self.actor.student.sight.camera) if SIGHT_LINES in observations else None

    def curves(self) -> dict[str, float]:
        """`in_view` is of the last kind of thing: in soccer, the ball."""
        in_view = Percept.unpack(self.storage.observations[TRUE_PERCEPT]).seen[..., -1, 0].mean()
        names = "sight/encoder", "sight/memory", "sight/in_view"
        return dict(zip(names, [*self.fits.tolist(), float(in_view)], strict=True))

    def before_update(self, progress: float) -> None:
        seen = self.storage.observations
        self._frames.add({name: seen[name][seen[STILL][..., 0] > 0] for name in OF_A_FRAME})
        self._encoder_rate.fill_(self._settings.rate(progress))

    def save(self) -> dict:
        return super().save() | {"encoder_optimizer": self._encoder_optimizer.state_dict()}

    def load(self, loaded_dict: dict, load_cfg: dict | None = None, strict: bool = True) -> bool:
        self._encoder_optimizer.load_state_dict(loaded_dict["encoder_optimizer"])
        self._encoder_optimizer.param_groups[0]["lr"] = self._encoder_rate
        return super().load(loaded_dict, load_cfg, strict)

    @staticmethod
    def _model(observations: TensorDict, student: Student, settings: Training) -> Any:
        assert isinstance(student, PixelActor)
        return PixelLearner(student, observations, settings)

    def _apart(self) -> list[nn.Parameter]:
        return list(self.actor.student.sight.encoder.parameters())

    def _step_apart(self) -> None:
        nn.utils.clip_grad_norm_(self._encoder.parameters(), 2.0, foreach=True)
        self._encoder_optimizer.step()

    def _taken(self, seen: Mapping[str, Tensor], batch: Minibatch) -> dict[str, Tensor]:
        rows = {IMAGE: batch.robots[: batch.students]}
        return {name: values.index_select(1, rows.get(name, batch.robots)) for name, values in seen.items()}

    def _look(self, obs: Mapping[str, Tensor]) -> tuple[dict[str, Tensor], Tensor]:
        seen, memory = super()._look(obs)
        self._looked = None
        return seen, memory

    def _run(self, observations: Mapping[str, Tensor], memory: Tensor, students: int) -> tuple[Tensor, Tensor]:
        """The students' percepts come from their frames."""
        percepts, self._looked = observations[PERCEPT].float(), None
        if students:
            frames = {name: observations[name][:, :students].flatten(0, 1) for name in OF_A_FRAME}
            self._looked = self.actor.student.sight.look(frames), frames
            own = self._looked[0][0].packed().unflatten(0, (-1, students))
            percepts = torch.cat([own, percepts[:, students:]], 1)
        return self.actor({**observations, PERCEPT: percepts}, memory)

    def _fit(self, observations: Mapping[str, Tensor], latent: Tensor, acted: Tensor, batch: Minibatch) -> Tensor:
        earlier = self._frames.sample(max(1, ranks.share(self._settings.batch)))
        with self._precision():
            looks = [(self.actor.student.sight.look(earlier), earlier), *filter(None, [self._looked])]
            mistakes = self.actor.mistakes(observations, latent)
        losses = [self._encoder.loss(*look, Percept.unpack(frames[TRUE_PERCEPT].float())) for look, frames in looks]
        self._looked = None
        mistaken = mistakes.sum(-1)
        self.fits.copy_(torch.stack([losses[0].mean(), mistaken.mean()]).detach())
        loss = torch.cat(losses).mean() + self._settings.recall * masked_mean(mistaken, acted)
        if self._curiosity:
            head = head_angles(self.actor.distribution.mean[..., -GAZE_SIZE:])
            gain = self._curiosity.gain(head, observations[SIGHT_LINES].float(), mistakes.detach())
            loss = loss - self._settings.curiosity * masked_mean(gain, acted)
        return loss

    def _divergence(self, change: Tensor, acted: Tensor, batch: Minibatch) -> Tensor:
        """The encoder has a rate of its own, so the teachers' steps set the other, where there are any."""
        first = batch.students if batch.students < acted.shape[1] else 0
        return masked_mean(change[:, first:], acted[:, first:])
