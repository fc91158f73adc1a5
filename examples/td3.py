"""An algorithm of your own: TD3 (arXiv 1802.09477), which learns off-policy from a replay buffer.

rondo train examples/coverage.py:Coverage --set training.algorithm=examples/td3.py:TD3
"""

from copy import deepcopy
from typing import Any

import torch
from tensordict import TensorDict
from torch import Tensor, nn

from rondo_launch import Algorithm

CAPACITY, BATCH, UPDATES = 200_000, 512, 24
"""Steps in the buffer, steps in an update, and updates after each rollout."""
SMOOTHING, POLYAK = 0.1, 0.02


class TD3(Algorithm):
    """The policy is the actor. Each step is stored with the state that its memory had then."""

    def __init__(self, policy: nn.Module, env: Any, settings: Any) -> None:
        super().__init__(policy, env, settings)
        inputs = env.get_observations()["privileged"].shape[-1] + env.num_actions
        self.critics = nn.ModuleList(
            nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 1))
            for _ in range(2)
        ).to(env.device)
        self.slow_critics = deepcopy(self.critics).requires_grad_(False)
        self.optimisers = [torch.optim.Adam(each.parameters(), settings.learning_rate) for each in self.modules()[:2]]
        self.state = torch.zeros(env.num_envs, policy.state_size, device=env.device)
        self.noise = torch.zeros(env.num_envs, env.num_actions, device=env.device)
        self.rollout: list[TensorDict] = []
        self.buffer: TensorDict | None = None

    def act(self, observations: TensorDict) -> Tensor:
        self.step = TensorDict(seen=observations, state=self.state, batch_size=[self.env.num_envs])
        mean, self.state = self.policy.act(observations, self.state, observations["keep"])
        kept = self.settings.persistence
        self.noise = kept * self.noise + (1 - kept**2) ** 0.5 * torch.randn_like(self.noise)
        self.step["action"] = (mean + self.settings.exploration * self.noise).clamp(-1, 1)
        return self.step["action"]

    def process_env_step(self, observations: TensorDict, rewards: Tensor, dones: Tensor, extras: dict) -> None:
        outcome = {"reward": rewards, "done": dones, "next_seen": observations, "next_state": self.state}
        self.rollout.append(self.step.update(outcome)[extras["acted"]])

    def update(self, progress: float) -> dict[str, float]:
        self.buffer = torch.cat([*([] if self.buffer is None else [self.buffer[-CAPACITY:]]), *self.rollout])
        self.rollout.clear()
        for update in range(UPDATES):
            batch = self.buffer[torch.randint(len(self.buffer), (BATCH,))]
            with torch.no_grad():
                action = self.mean(batch["next_seen"], batch["next_state"])
                action = (action + SMOOTHING * torch.randn_like(action)).clamp(-1, 1)
                ahead = values(self.slow_critics, batch["next_seen"], action).amin(0)
                target = batch["reward"] + self.settings.discount * ahead * ~batch["done"].bool()
            error = (values(self.critics, batch["seen"], batch["action"]) - target).square().mean()
            descend(self.optimisers[1], error)
            if update % 2:
                action = self.mean(batch["seen"], batch["state"])
                value = values(self.critics[:1], batch["seen"], action.clamp(-1, 1)).mean()
                descend(self.optimisers[0], (action.abs() - 1).relu().square().mean() - value)
                for slow, fast in zip(self.slow_critics.parameters(), self.critics.parameters(), strict=True):
                    slow.lerp_(fast.detach(), POLYAK)
        return {"loss/critic": error.item(), "loss/actor": -value.item()}

    def mean(self, seen: TensorDict, state: Tensor) -> Tensor:
        return self.policy.act(seen, state, seen["keep"])[0]

    def modules(self) -> list[nn.Module]:
        return [self.policy, self.critics, self.slow_critics]

    def save(self) -> list[dict]:
        return [each.state_dict() for each in (self.critics, self.slow_critics, *self.optimisers)]

    def load(self, saved: list[dict]) -> None:
        for each, state in zip((self.critics, self.slow_critics, *self.optimisers), saved, strict=True):
            each.load_state_dict(state)


def values(critics: nn.ModuleList, seen: TensorDict, action: Tensor) -> Tensor:
    """`[critic, step]`. The critics see the true state."""
    inputs = torch.cat([seen["privileged"], action], -1)
    return torch.stack([critic(inputs)[:, 0] for critic in critics])


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
