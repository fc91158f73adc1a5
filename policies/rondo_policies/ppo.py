"""rsl-rl's PPO, extended with alive masks, exact time-outs and a student that learns beside its teacher."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import torch
from rsl_rl.algorithms import PPO
from rsl_rl.storage import RolloutStorage
from tensordict import TensorDict
from torch import Tensor, nn

from rondo_policies import ranks
from rondo_policies.settings import Training
from rondo_policies.student import Student
from rondo_policies.teacher_student import LATENT, Critic, TeacherStudent
from rondo_policies.team_env import PRIVILEGED

Aid = Callable[[Tensor, Tensor], Tensor]
"""A further loss, given the indices of a minibatch's robots and the actor's mean actions for them."""
SLOWEST, FASTEST = 1e-5, 3e-3
"""The range of the learning rate."""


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


class TeamPPO(PPO):
    """Every robot of one role shares the parameters. Minibatches are whole sequences, for the student's memory."""

    actor: TeacherStudent
    critic: Critic
    learning_rate: float

    def __init__(self, observations: TensorDict, student: Student, settings: Training, stage: Stage) -> None:
        (robots, privileged), device = observations[PRIVILEGED].shape, str(observations[PRIVILEGED].device)
        super().__init__(
            TeacherStudent(student, privileged, settings),
            Critic(observations, settings),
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
        self._memory_parameters = list(student.memory.parameters())
        own = set(self._memory_parameters)
        shared = [p for p in (*self.actor.parameters(), *self.critic.parameters()) if p not in own]
        self.optimizer = torch.optim.Adam(shared, self.learning_rate, fused=True)
        self.memory_optimizer = torch.optim.Adam(self._memory_parameters, settings.learning_rate, fused=True)
        self.acted = torch.zeros_like(self.storage.rewards[..., 0])
        self._noise = torch.randn_like(self.storage.actions[0])
        self._persistence = torch.full_like(self._noise[0], settings.persistence)
        self._persistence[: student.footwork] = settings.joint_persistence
        self.stage = stage
        self.begin(stage)

    def begin(self, stage: Stage) -> None:
        if self.stage.settling and stage.reinforce:
            # Adam has not yet met a gradient of this size. At the full rate its first steps would wreck a good policy.
            self.learning_rate = SLOWEST
        self.stage = stage
        self._memory = torch.zeros(stage.students, self.actor.student.memory.width, device=self.device)

    def limit_exploration(self, most: float) -> None:
        """Left to itself it hardly falls, and a policy that plays through noise never learns a fine touch."""
        self.actor.distribution.log_std_param.data.clamp_(max=math.log(most))

    def act(self, obs: TensorDict) -> Tensor:
        if self.storage.step == 0:
            self._first_memory = self._memory
        seen, self._memory = self._look(obs)
        distribution, transition = self.actor.distribution, self.transition
        # Noise that lasts: a robot averages white noise away, and no reward would tell one sample from another.
        renewal = (1 - self._persistence**2).sqrt() * torch.randn_like(self._noise)
        self._noise = self._persistence * self._noise + renewal
        actions = distribution.mean + distribution.std * self._noise
        transition.observations, transition.actions, transition.values = obs, actions[0], self.critic(seen)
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
        self.transition.rewards = torch.where(acted, rewards, self.transition.values[:, 0])
        self.transition.dones = dones | ~acted
        self.storage.add_transition(self.transition)
        return {}

    def compute_returns(self, obs: TensorDict) -> None:
        super().compute_returns(self._look(obs)[0])

    def update(self, aids: Sequence[Aid] = (), gain: Tensor | None = None) -> tuple[dict[str, float], dict[str, float]]:
        """`gain` `[time, robot]` multiplies the advantages."""
        totals: dict[str, Tensor] = {}
        for robots, students in self._minibatches():
            loss, parts = self._loss(robots, students, gain)
            parts = ranks.averaged(parts)
            exploration = self.actor.distribution.std.detach().mean()
            if self.stage.reinforce:
                self._adapt_learning_rate(float(parts["kl"]))
            if self.stage.reinforce or self.stage.copying:
                mean = self.actor.distribution.mean
                loss = sum((aid(robots, mean) for aid in aids), loss)
            self.optimizer.zero_grad()
            self.memory_optimizer.zero_grad()
            loss.backward()
            ranks.average_gradients(chain(self.actor.parameters(), self.critic.parameters()))
            if self.stage.reinforce or self.stage.settling:
                for model in (self.actor, self.critic):
                    nn.utils.clip_grad_norm_(model.parameters(), self.max_grad_norm, foreach=True)
                self.optimizer.step()
            self.memory_optimizer.step()
            totals = {name: totals.get(name, 0) + value.detach() for name, value in parts.items()}
        self.storage.clear()
        count = self.num_learning_epochs * self.num_mini_batches
        losses = {name: float(total) / count for name, total in totals.items()}
        return losses, {"learning_rate": self.learning_rate, "exploration": float(exploration)}

    @torch.no_grad()
    def ratios(self) -> Tensor:
        """How many times likelier each action of the last rollout is now than when it was taken, `[time, robot]`."""
        self.actor(self.storage.observations, self._first_memory)
        change = self.actor.distribution.log_prob(self.storage.actions) - self.storage.actions_log_prob[..., 0]
        return (change * self.acted).exp()

    def save(self) -> dict:
        own = {"memory_optimizer_state_dict": self.memory_optimizer.state_dict(), "settling": self.stage.settling}
        return {**super().save(), **own}

    def load(self, loaded_dict: dict, load_cfg: dict | None = None, strict: bool = True) -> bool:
        self.memory_optimizer.load_state_dict(loaded_dict["memory_optimizer_state_dict"])
        self.stage = replace(self.stage, settling=loaded_dict.get("settling", False))
        return super().load(loaded_dict, load_cfg, strict)

    def _look(self, obs: TensorDict) -> tuple[dict[str, Tensor], Tensor]:
        """Run the actor for one step: the observations with its latent added, and the students' next memory."""
        latent, _, memory = self.actor({name: values[None] for name, values in obs.items()}, self._memory)
        return {**obs, LATENT: latent[0]}, memory

    def _minibatches(self) -> Iterator[tuple[Tensor, int]]:
        """Indices of robots, students first, and how many are students."""
        students, parts = self.stage.students, self.num_mini_batches
        for _ in range(self.num_learning_epochs):
            order = torch.randperm(students, device=self.device)
            rest = students + torch.randperm(self.storage.num_envs - students, device=self.device)
            for own, taught in zip(order.tensor_split(parts), rest.tensor_split(parts)[::-1], strict=True):
                yield torch.cat([own, taught]), len(own)

    def _loss(self, robots: Tensor, students: int, gain: Tensor | None) -> tuple[Tensor, dict[str, Tensor]]:
        """Its mean over the ranks is the loss of all their robots as one minibatch."""
        storage, distribution = self.storage, self.actor.distribution

        def take(values: Tensor) -> Tensor:
            return values.index_select(1, robots)

        observations = {name: take(values) for name, values in storage.observations.items()}
        acted = take(self.acted)
        latent, target, _ = self.actor(observations, self._first_memory[robots[:students]])
        values = self.critic({**observations, LATENT: latent})

        advantage = take(storage.advantages)[..., 0]
        advantages, played = ranks.stacked(torch.stack([advantage, acted])).unbind(1)
        centre = masked_mean(advantages, played)
        advantage = (advantage - centre) / (masked_mean((advantages - centre).square(), played).sqrt() + 1e-8)
        if gain is not None:
            advantage = advantage * take(gain)
        ratio = (distribution.log_prob(take(storage.actions)) - take(storage.actions_log_prob)[..., 0]).exp()
        clipped = ratio.clamp(1 - self.clip_param, 1 + self.clip_param)
        surrogate = -torch.minimum(ratio * advantage, clipped * advantage)
        with torch.no_grad():
            kl = distribution.kl_divergence(tuple(map(take, storage.distribution_params)), distribution.params)
        own = latent[:, :students]
        mismatch = own.detach() - target if self.stage.settling else own - target.detach()
        steps, own_steps = (mask.sum().clamp(min=1) / len(played) for mask in (played, played[..., :students]))
        parts = {
            "surrogate": (surrogate * acted).sum() / steps,
            "value": ((values - take(storage.returns))[..., 0].square() * acted).sum() / steps,
            "entropy": (distribution.entropy * acted).sum() / steps,
            "imitation": (mismatch.square().sum(-1) * acted[:, :students]).sum() / own_steps,
            "kl": (kl * acted).sum() / steps,
        }
        loss = self.stage.imitation * parts["imitation"]
        if self.stage.reinforce:
            loss = loss + parts["surrogate"] + parts["value"] - self.entropy_coef * parts["entropy"]
        elif self.stage.settling:
            loss = loss + parts["value"]
        return loss, parts

    def _adapt_learning_rate(self, kl: float) -> None:
        if kl > 2 * self.desired_kl:
            self.learning_rate = max(SLOWEST, self.learning_rate / 1.3)
        elif 1e-7 < kl < self.desired_kl / 2:
            self.learning_rate = min(FASTEST, self.learning_rate * 1.1)
        for optimizer in (self.optimizer, self.memory_optimizer):
            optimizer.param_groups[0]["lr"] = self.learning_rate


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)
