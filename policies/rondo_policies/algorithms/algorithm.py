"""The interface of a learning algorithm. It has rsl-rl's shape, for one team."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tensordict import TensorDict
from torch import Tensor, nn

from rondo_policies.config.settings import Training
from rondo_policies.envs.team_env import TeamEnv
from rondo_policies.policy.policy import Policy


class Algorithm(ABC):
    """How rollouts become the weights of `policy`, which is what is exported.

    A rollout is `begin_rollout`, and then `act` and `process_env_step` for each of `settings.steps`, all without
    gradients. `update` follows it. Tensors have a row for each robot of each world, as in `TeamEnv`.
    """

    def __init__(self, policy: Policy, env: TeamEnv, settings: Training) -> None:
        self.policy, self.env, self.settings = policy, env, settings

    def learn_from(self, teachers: Sequence[Policy]) -> None:
        """Those of `training.kickstart`, before the first rollout."""

    def begin_rollout(self, progress: float) -> None:
        """`progress` is the share of the run done."""

    @abstractmethod
    def act(self, observations: TensorDict) -> Tensor:
        """Actions `[row, env.num_actions]`, with any noise for exploration. `policy.act` gives their mean."""

    @abstractmethod
    def process_env_step(
        self, observations: TensorDict, rewards: Tensor, dones: Tensor, extras: dict[str, Any]
    ) -> None:
        """What those actions brought. Where `extras["acted"]` is false, the step was not that robot's doing."""

    def end_rollout(self, observations: TensorDict) -> None:
        """With the observations after its last step."""

    @abstractmethod
    def update(self, progress: float) -> dict[str, float]:
        """Change the weights; returns curves to log. `progress` is the share of the budget of samples spent."""

    def keep_rollout(self, run: Path, number: int) -> None:
        """Store the one just played in that folder, for `training.experience`."""

    def save(self) -> Any:
        """What a resumed run needs beside the policy's weights: tensors and plain values, in dicts and lists."""
        return {}

    def load(self, saved: Any) -> None:
        """What `save` returned."""

    @property
    def student_squads(self) -> int:
        """The policy plays this many first teams as it would on robots. Only they count for its win rate."""
        return self.env.squads

    def modules(self) -> list[nn.Module]:
        """All that learns, which the processes of one run must begin alike."""
        return [self.policy]
