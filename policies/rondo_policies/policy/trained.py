"""A trained policy, back in torch: from a policy file, a snapshot, a run folder, or the name of a shipped one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor

from rondo_assets import shipped_policies
from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile, PolicySpec, Provenance
from rondo_core.readings import Readings
from rondo_core.rules import TEAM_NAMES, Team
from rondo_core.settings import check_version, validate
from rondo_policies.common.run_files import CHECKPOINT_NAME, POLICY_NAME
from rondo_policies.config.migration import RECIPE_VERSION, from_version_1
from rondo_policies.config.settings import Training
from rondo_policies.policy.checkpoint import Checkpoint
from rondo_policies.policy.policy import Policy
from rondo_sim.env.environment import Environment, by_robot, seed_for
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.walking import Skill, exported_skill
from rondo_sim.sensors.radio import Radio

UNTRAINED = "untrained"
WEIGHTS_PREFIX = "policy."
"""Of the initialisers in which a policy file keeps its weights as torch names them."""


@dataclass(frozen=True)
class Trained:
    path: Path
    spec: PolicySpec
    policy: Policy

    @staticmethod
    def load(source: str | Path, team: int | None = None) -> "Trained":
        """`team` picks a side from a checkpoint that holds two."""
        path = locate(source)
        if path.suffix.lower() == ".pt":
            checkpoint = Checkpoint.load(path)
            name = next(iter(checkpoint.policies))
            if team is not None and len(checkpoint.policies) > 1:
                name = TEAM_NAMES[team]
            return _rebuild(path, checkpoint.provenance, name, checkpoint.policies[name])
        spec = PolicyFile(path).spec
        weights = {
            tensor.name.removeprefix(WEIGHTS_PREFIX): torch.tensor(onnx.numpy_helper.to_array(tensor))
            for tensor in onnx.load_model(path, "protobuf", load_external_data=False).graph.initializer
        }
        return _rebuild(path, spec.provenance, spec.team, weights)

    @staticmethod
    def untrained(scenario: Scenario, settings: Training, team: int) -> "Trained":
        """With the weights that a run of seed 0 begins with, before any warm start."""
        with torch.random.fork_rng(devices=[]):
            [policy] = first_weights(scenario, settings, [team], 0, 0)
        recipe = scenario.model_dump(mode="json")
        provenance = Provenance(recipe=recipe, seed=0, commit="", minutes=0, samples=0, hardware="")
        return Trained(Path(UNTRAINED), policy.describe(provenance), policy.requires_grad_(False))

    def player(self, env: Environment, team: int) -> "TorchPlayer":
        return TorchPlayer(env, team, self.policy.to(env.device))


class TorchPlayer:
    def __init__(self, env: Environment, team: int, policy: Policy) -> None:
        self._env, self._team, self._policy, self._size = env, team, policy, env.scenario.teams[team]
        self._memory = torch.zeros(env.worlds * self._size, policy.memory_size, device=env.device)
        self._radio = Radio(env, team, policy.message_size)

    def act(self) -> Tensor:
        policy = self._policy
        commands = self.act_on(self._env.senses(self._team, policy.camera, self._radio.listen()))
        self._radio.send(self._memory[:, policy.memory_size - policy.message_size :])
        return self._env.fleets[self._team].slowed(commands)

    def act_on(self, sensed: Readings) -> Tensor:
        env = self._env
        memory = torch.where(env.newcomers[:, env.teams[self._team]].flatten()[:, None], 0.0, self._memory)
        commands, self._memory = self._policy(by_robot(sensed), memory)
        return commands.unflatten(0, (env.worlds, self._size))


def nearest_skill(path: Path, env: Environment, team: int) -> Skill:
    """ONNX Runtime is the faster on a CPU. Beside a GPU, it would take every reading to the host."""
    return exported_skill(path, env, team) if env.fresh.is_cpu else Trained.load(path).player(env, team)


def locate(source: str | Path) -> Path:
    """Of a run folder, its checkpoint: that holds both sides, and is there before the run has ended."""
    if isinstance(source, str) and source in shipped_policies():
        return shipped_policies()[source]
    path = Path(source)
    if path.is_dir():
        return path / (CHECKPOINT_NAME if (path / CHECKPOINT_NAME).exists() else POLICY_NAME)
    return path


def recipe_of(provenance: Provenance, source: Path) -> tuple[Scenario, Training]:
    recipe = provenance.recipe
    scenario = {key: value for key, value in recipe.items() if key in Scenario.model_fields}
    check_version(recipe, RECIPE_VERSION, f"the recipe in {source}")
    simulated, training = validate(Scenario, scenario, source), validate(Training, recipe.get("training"), source)
    return simulated, from_version_1(simulated, training) if recipe.get("format_version") == 1 else training


def first_weights(scenario: Scenario, settings: Training, teams: Sequence[int], seed: int, *more: int) -> list[Policy]:
    """A policy for each team. This seeds torch for the run."""
    torch.manual_seed(seed_for("networks", seed, *more))
    return [Policy(scenario, settings, team) for team in teams]


def _rebuild(path: Path, provenance: Provenance, team: Team, weights: dict[str, Any]) -> Trained:
    with torch.random.fork_rng(devices=[]):
        policy = Policy(*recipe_of(provenance, path), TEAM_NAMES.index(team)).requires_grad_(False)
    try:
        policy.load_state_dict({name: weights[name] for name in policy.state_dict()})
    except (KeyError, RuntimeError):
        raise RondoError(
            f"{path} lacks the weights that its recipe implies; use one that `rondo train` wrote"
        ) from None
    if not all(weight.isfinite().all() for weight in policy.parameters()):
        raise RondoError(f"{path} has weights that are not finite; restore it from a copy")
    return Trained(path, policy.describe(provenance), policy)
