"""rsl-rl's PPO, extended with alive masks, exact time-outs and a student that learns beside its teacher."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import torch
from rsl_rl.algorithms import PPO
from rsl_rl.storage import RolloutStorage
from tensordict import TensorDict
from torch import Tensor, nn

from rondo_core.camera import IMAGE
from rondo_policies.algorithms.minibatches import Minibatch, deal
from rondo_policies.algorithms.reward_scale import RewardScale
from rondo_policies.algorithms.teacher_student import LATENT, Critic, TeacherStudent
from rondo_policies.common import ranks
from rondo_policies.common.captured import Captured
from rondo_policies.config.settings import Training
from rondo_policies.envs.team_env import PRIVILEGED
from rondo_policies.networks.precision import has_bfloat16
from rondo_policies.networks.student import Student

AuxiliaryLoss = Callable[[Tensor, Tensor], Tensor]
"""A further loss, given the indices of a minibatch's robots and the actor's mean actions for them.

It is a `partial` of a plain function, so that a captured update can find its tensors.
"""
FIGURES = ("surrogate", "value", "entropy", "imitation", "kl")
SLOWEST, FASTEST = 1e-5, 3e-3
"""The range of the learning rate."""
ROUNDING = 0.01
"""About how far bfloat16 moves a trained actor's mean action."""


@dataclass(frozen=True)
class Stage:
    """Who plays and who learns."""

    students: int
    """The first this many robots act on their own senses, and the rest on the teacher's latent."""
    reinforce: bool
    """Whether the policy gradient is applied. Without it only the student's memory changes."""
    imitation: float
    settling: bool = False
    """The student is already trained and is not reinforced, while a new teacher and critic are fitted to it."""
    copying: bool = False
    """While settling, it learns from its aids alone, as fast as it can."""


class RolePPO(PPO):
    """Every robot of one role shares the parameters."""

    actor: TeacherStudent
    critic: Critic
    learning_rate: float

    host_only = "learning_rate", "desired_kl", "descent", "transition"

    def __init__(self, observations: TensorDict, student: Student, settings: Training, stage: Stage) -> None:
        robots, device = len(observations), str(observations[PRIVILEGED].device)
        super().__init__(
            self._model(observations, student, settings),
            Critic(observations, settings, student.latent_size),
            RolloutStorage("rl", robots, settings.steps, observations, [student.actions], device),
            num_learning_epochs=settings.epochs,
            num_mini_batches=min(settings.minibatches, robots),
            clip_param=settings.clip,
            gamma=settings.discount,
            lam=settings.gae_lambda,
            entropy_coef=settings.entropy,
            learning_rate=settings.learning_rate,
            desired_kl=settings.kl,
            normalize_advantage_per_mini_batch=True,
            device=device,
        )
        self._memory_parameters = [p for name, p in student.named_parameters() if "memory" in name.split(".")]
        own = {*self._memory_parameters, *self._apart()}
        shared = [p for p in (*self.actor.parameters(), *self.critic.parameters()) if p not in own]
        self.optimizer, self.memory_optimizer = (
            torch.optim.Adam(parameters, self.learning_rate, fused=True)
            for parameters in (shared, self._memory_parameters)
        )
        self._rate, self._figures = torch.zeros((), device=device), torch.zeros(len(FIGURES) + 1, device=device)
        """The learning rate during an update; and the update's `FIGURES`, with its exploration."""
        self.descent = Captured(self._descend, [self], self._rate.device, settings.capture)
        self.acted = torch.zeros_like(self.storage.rewards[..., 0])
        self._noise = torch.randn_like(self.storage.actions[0])
        self._persistence = torch.full_like(self._noise[0], settings.persistence)
        self._persistence[: student.footwork] = settings.joint_persistence
        self._explored = torch.ones_like(self._persistence)
        """1 for each part of an action that learns."""
        if settings.keep_footwork:
            self._explored[: student.footwork] = 0
            for network in (student.memory, student.actor):
                network.requires_grad_(False)
        self._scale = RewardScale(settings.discount).to(device) if settings.normalise_rewards else None
        self._action_decay = settings.action_decay
        self._mixed = settings.mixed_precision and has_bfloat16(self.acted.device)
        self.stage = stage
        self.begin(stage)

    def begin(self, stage: Stage) -> None:
        if self.stage.settling and stage.reinforce:
            # Adam has not yet met a gradient of this size. At the full rate its first steps would wreck a good policy.
            self.learning_rate = SLOWEST
        self.stage = stage
        rows = self._remembering(stage.students, self.storage.num_envs)
        self._memory = torch.zeros(rows, self.actor.student.state_size, device=self.device)

    def limit_exploration(self, most: float) -> None:
        """Left to itself it hardly falls, and a policy that plays through noise never learns a fine touch."""
        self.actor.distribution.log_std_param.data.clamp_(max=math.log(most))

    def act(self, obs: TensorDict) -> Tensor:
        if self.storage.step == 0:
            self._first_memory = self._memory
        with self._precision():
            seen, self._memory = self._look(self._rounded(obs))
            values = self.critic(seen)
        distribution, transition = self.actor.distribution, self.transition
        # Noise that lasts: a robot averages white noise away, and no reward would tell one sample from another.
        renewal = (1 - self._persistence**2).sqrt() * torch.randn_like(self._noise)
        self._noise = self._persistence * self._noise + renewal
        actions = distribution.mean + distribution.std * self._explored * self._noise
        transition.observations, transition.actions, transition.values = obs, actions[0], values
        transition.actions_log_prob = distribution.log_prob(actions)[0]
        transition.distribution_params = tuple(values[0] for values in distribution.params)
        return actions[0]

    def process_env_step(self, obs: TensorDict, rewards: Tensor, dones: Tensor, extras: dict[str, Any]) -> dict:
        """Store a step. One that a robot did not play ends its sequence, with its own value as the return.

        That gives it no advantage, and the step before it bootstraps from the true last state of an episode
        that ran out of time, or from the last sound state of a world that diverged.
        """
        acted = extras["acted"]
        self.acted[self.storage.step] = acted
        rewards = self._scale.scaled(rewards, acted) if self._scale else rewards
        self.transition.rewards = torch.where(acted, rewards, self.transition.values[:, 0])
        self.transition.dones = dones | ~acted
        self.storage.add_transition(self.transition)
        return {}

    def compute_returns(self, obs: TensorDict) -> None:
        super().compute_returns(self._look(obs)[0])

    def before_update(self, progress: float) -> None:
        """`progress` is the share of the run done."""

    def curves(self) -> dict[str, float]:
        """Any further figures of the last update."""
        return {}

    def update(
        self, auxiliary_losses: Sequence[AuxiliaryLoss] = (), gain: Tensor | None = None
    ) -> tuple[dict[str, float], dict[str, float]]:
        """`gain` `[time, robot]` multiplies the advantages."""
        plan = self.stage.students, self.num_mini_batches, self.num_learning_epochs
        batches = deal(self.storage.advantages[..., 0], self.acted, *plan)
        with self._rate_on_the_device():
            self.descent(batches, auxiliary_losses, gain, self._rate.new_tensor(self.desired_kl))
        self.storage.clear()
        *losses, exploration = self._figures.tolist()
        return dict(zip(FIGURES, losses, strict=True)), {
            "learning_rate": self.learning_rate,
            "exploration": exploration,
        }

    @torch.no_grad()
    def ratios(self) -> Tensor:
        """How many times likelier each action of the last rollout is now than when it was taken, `[time, robot]`."""
        self._run(self.storage.observations, self._first_memory, self.stage.students)
        change = self.actor.distribution.log_prob(self.storage.actions) - self.storage.actions_log_prob[..., 0]
        return (change * self.acted).exp()

    def save(self) -> dict:
        own = {"memory_optimizer_state_dict": self.memory_optimizer.state_dict(), "settling": self.stage.settling}
        scale = {"reward_scale": self._scale.state_dict()} if self._scale else {}
        return {**super().save(), **own, **scale}

    def load(self, loaded_dict: dict, load_cfg: dict | None = None, strict: bool = True) -> bool:
        self.memory_optimizer.load_state_dict(loaded_dict["memory_optimizer_state_dict"])
        if self._scale:
            self._scale.load_state_dict(loaded_dict["reward_scale"])
        self.stage = replace(self.stage, settling=loaded_dict.get("settling", False))
        return super().load(loaded_dict, load_cfg, strict)

    @contextmanager
    def _rate_on_the_device(self) -> Iterator[None]:
        """It adapts after each minibatch, which must not wait for the host. A checkpoint holds a plain number."""
        groups = [optimizer.param_groups[0] for optimizer in (self.optimizer, self.memory_optimizer)]
        for group in groups:
            group.update(lr=self._rate.fill_(self.learning_rate), capturable=self._rate.is_cuda)
        yield
        self.learning_rate = float(self._rate)
        for group in groups:
            group.update(lr=self.learning_rate, capturable=False)

    def _descend(
        self, batches: list[Minibatch], auxiliary_losses: Sequence[AuxiliaryLoss], gain: Tensor | None, kl: Tensor
    ) -> None:
        """A gradient step on each minibatch. `kl` is the divergence to aim for."""
        stage, apart = self.stage, set(self._apart())
        models = [[each for each in model.parameters() if each not in apart] for model in (self.actor, self.critic)]
        parameters, history, seen = [*chain(*models), *self._apart()], [], self._rounded(self.storage.observations)
        for batch in batches:
            loss, figures = self._loss(batch, seen, gain)
            if stage.reinforce or stage.copying:
                mean = self.actor.distribution.mean
                loss = sum((auxiliary_loss(batch.robots, mean) for auxiliary_loss in auxiliary_losses), loss)
            for parameter in parameters:
                parameter.grad = None
            loss.backward()
            ranks.average_gradients(parameters, figures)
            history.append(figures)
            if stage.reinforce:
                self._adapt_learning_rate(figures[FIGURES.index("kl")], kl)
            if stage.reinforce or stage.settling:
                for model in models:
                    nn.utils.clip_grad_norm_(model, self.max_grad_norm, foreach=True)
                self.optimizer.step()
            self.memory_optimizer.step()
            self._step_apart()
        exploration = self.actor.distribution.std[0, 0].detach().mean()
        self._figures.copy_(torch.cat([torch.stack(history).mean(0), exploration[None]]))

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.acted.device.type, torch.bfloat16, enabled=self._mixed)

    def _rounded(self, obs: Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {name: values.bfloat16() if self._mixed and name != IMAGE else values for name, values in obs.items()}

    def _look(self, obs: Mapping[str, Tensor]) -> tuple[dict[str, Tensor], Tensor]:
        """Run the actor for one step: the observations with its latent added, and the students' next memory."""
        step = {name: values[None] for name, values in obs.items()}
        latent, memory = self._run(step, self._memory, self.stage.students)
        return {**obs, LATENT: latent[0]}, memory

    def _loss(self, batch: Minibatch, seen: dict[str, Tensor], gain: Tensor | None) -> tuple[Tensor, Tensor]:
        """The loss, and the `FIGURES`."""
        stage, storage, distribution = self.stage, self.storage, self.actor.distribution

        def take(values: Tensor) -> Tensor:
            return values.index_select(1, batch.robots)

        def mean(values: Tensor) -> Tensor:
            return values.flatten() @ weights

        observations, acted = self._taken(seen, batch), take(self.acted)
        weights = acted.flatten() / batch.steps
        with self._precision():
            remembering = batch.robots[: self._remembering(batch.students, len(batch.robots))]
            latent, _ = self._run(observations, self._first_memory[remembering], batch.students)
            values = self.critic({**observations, LATENT: latent})
        value = mean((values - take(storage.returns)).square())

        advantage = (take(storage.advantages[..., 0]) - batch.centre) / batch.spread
        if gain is not None:
            advantage = advantage * take(gain)
        ratio = (distribution.log_prob(take(storage.actions)) - take(storage.actions_log_prob[..., 0])).exp()
        capped = ratio.clamp(1 - self.clip_param, 1 + self.clip_param)
        surrogate = -mean(torch.minimum(ratio * advantage, capped * advantage))
        with torch.no_grad():
            change = distribution.kl_divergence(tuple(map(take, storage.distribution_params)), distribution.params)
            kl = self._divergence(change, acted, batch)
        entropy = mean(distribution.entropy)
        imitation = self._fit(observations, latent, acted, batch) if stage.imitation else latent.new_zeros(())

        loss = stage.imitation * imitation
        if stage.reinforce:
            loss = loss + value + surrogate - self.entropy_coef * entropy
            if self._action_decay:
                loss = loss + self._action_decay * mean(distribution.mean.square().sum(-1))
        elif stage.settling:
            loss = loss + value
        return loss, torch.stack([surrogate, value, entropy, imitation, kl]).detach()

    @staticmethod
    def _model(observations: TensorDict, student: Student, settings: Training) -> TeacherStudent:
        return TeacherStudent(student, observations[PRIVILEGED].shape[1], settings)

    def _apart(self) -> list[nn.Parameter]:
        """Those that `_step_apart` moves, at a rate of their own."""
        return []

    def _step_apart(self) -> None:
        pass

    def _remembering(self, students: int, robots: int) -> int:
        """How many first robots act on their memory."""
        return students

    def _taken(self, seen: Mapping[str, Tensor], batch: Minibatch) -> dict[str, Tensor]:
        return {name: values.index_select(1, batch.robots) for name, values in seen.items()}

    def _run(self, observations: Mapping[str, Tensor], memory: Tensor, students: int) -> tuple[Tensor, Tensor]:
        """See `TeacherStudent.forward`."""
        return self.actor(observations, memory)

    def _fit(self, observations: Mapping[str, Tensor], latent: Tensor, acted: Tensor, batch: Minibatch) -> Tensor:
        """The loss that draws the students to their teacher."""
        with torch.set_grad_enabled(self.stage.settling), self._precision():
            target = self.actor.teach(observations[PRIVILEGED][:, : batch.students])
        mismatch = (latent.detach() if self.stage.settling else latent)[:, : batch.students] - target
        return ((mismatch * mismatch).sum(-1) * acted[:, : batch.students]).sum() / batch.student_steps

    def _divergence(self, change: Tensor, acted: Tensor, batch: Minibatch) -> Tensor:
        """From the KL divergence at each step to the one that the learning rate follows."""
        return change.flatten() @ (acted.flatten() / batch.steps)

    def _adapt_learning_rate(self, kl: Tensor, desired: Tensor) -> None:
        rate = self._rate
        if self._mixed:  # However small a step, it rounds the weights anew. That would hold the rate at its least.
            rounding = ROUNDING * self._explored / self.actor.distribution.std[0, 0].detach()
            kl = (kl - rounding.square().sum() / 2).clamp(min=1e-6)
        faster = torch.where((kl > 1e-7) & (kl < desired / 2), (rate * 1.1).clamp(max=FASTEST), rate)
        rate.copy_(torch.where(kl > 2 * desired, (rate / 1.3).clamp(min=SLOWEST), faster))


class StudentPPO(RolePPO):
    """Every robot acts on its own memory, and there is no teacher to fit. The students are those with real frames."""

    def _remembering(self, students: int, robots: int) -> int:
        return robots

    def _fit(self, observations: Mapping[str, Tensor], latent: Tensor, acted: Tensor, batch: Minibatch) -> Tensor:
        return latent.new_zeros(())


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)
