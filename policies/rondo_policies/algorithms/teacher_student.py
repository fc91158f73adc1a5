"""The models that learn: one actor fed by two encoders, and a centralised critic.

After concurrent teacher-student learning (CTS). The teacher's encoder reads the true state, the student's reads
its own history, and both give the shared actor a latent of unit length.
"""

from collections.abc import Mapping

import torch
from rsl_rl.modules.distribution import GaussianDistribution
from torch import Tensor, nn
from torch.nn.functional import normalize

from rondo_policies.adapters.features import OWN, SETS, SPEAKERS
from rondo_policies.config.settings import Training
from rondo_policies.envs.team_env import CONTEXT, PRIVILEGED
from rondo_policies.networks.encoders import SetEncoders
from rondo_policies.networks.precision import MLP
from rondo_policies.networks.student import Student
from rondo_policies.policy.view import KEEP

LATENT = "latent"
DEVIATIONS = (0.05, 2.0)
"""The range of the standard deviation of actions."""


class Gaussian(GaussianDistribution):
    host_only = ("_distribution",)


class TeacherStudent(nn.Module):
    def __init__(self, student: Student, privileged: int, settings: Training) -> None:
        super().__init__()
        self.student = student
        self.teacher = MLP(privileged, settings.network.latent, settings.network.hidden[-1:], "relu")
        self.distribution = Gaussian(student.actions, settings.exploration, DEVIATIONS, std_type="log")

    def forward(self, observations: Mapping[str, Tensor], memory: Tensor) -> tuple[Tensor, Tensor]:
        """Set `distribution` for observations `[time, robot, ...]`.

        The first robots, one for each row of `memory`, are students, and the rest teachers. Returns the latent
        that each acted on, and the students' last memory.
        """
        students, embedding, latents = len(memory), self.student.embed(observations), []
        if students:
            own, memory = self.student.recall(embedding[:, :students], memory, observations[KEEP][:, :students])
            latents.append(own)
        if students < embedding.shape[1]:
            latents.append(self.teach(observations[PRIVILEGED][:, students:]))
        latent = torch.cat(latents, 1) if len(latents) > 1 else latents[0]
        self.distribution.update(self.student.action(embedding, latent))
        return latent, memory

    def teach(self, privileged: Tensor) -> Tensor:
        """The teacher's latent."""
        return normalize(self.teacher(privileged), dim=-1)


class Critic(nn.Module):
    """Each robot's value, from the true state of all that is around it, whom it plays, and the latent it acts on.

    Beside a graph policy it has graph encoders of its own, and so takes teams of any size.
    """

    def __init__(self, example: Mapping[str, Tensor], settings: Training, latent: int) -> None:
        super().__init__()
        network, inputs = settings.network, example[PRIVILEGED].shape[-1]
        self.sets = None
        if network.encoder == "graph":
            parts, rest = _unflattened(example)
            self.sets = SetEncoders(parts, network)
            inputs = self.sets.width + rest.shape[-1]
        self.value = MLP(inputs + example[CONTEXT].shape[-1] + latent, 1, network.hidden, "relu")

    def forward(self, observations: Mapping[str, Tensor]) -> Tensor:
        truth = [observations[PRIVILEGED]]
        if self.sets is not None:
            parts, rest = _unflattened(observations)
            truth = [self.sets(parts), rest]
        return self.value(
            torch.cat([*truth, observations[CONTEXT], observations[LATENT].detach().to(truth[-1].dtype)], -1)
        )

    def get_hidden_state(self) -> None:
        """rsl-rl asks every critic; this one has no memory."""

    def reset(self, dones: Tensor | None = None, hidden_state: None = None) -> None:
        """See `get_hidden_state`."""


def _unflattened(observations: Mapping[str, Tensor]) -> tuple[dict[str, Tensor], Tensor]:
    """The privileged state begins with the true features, shaped as the student's are. Returns them, and the rest."""
    truth = observations[PRIVILEGED]
    names = [name for name in (OWN, *SETS) if name in observations and name != SPEAKERS]
    shapes = [observations[name].shape[truth.ndim - 1 :] for name in names]
    sizes = [shape.numel() for shape in shapes]
    *parts, rest = truth.split([*sizes, truth.shape[-1] - sum(sizes)], -1)
    return {name: part.unflatten(-1, shape) for name, part, shape in zip(names, parts, shapes, strict=True)}, rest
