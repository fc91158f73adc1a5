"""Stock rsl-rl's PPO beside Rondo's, on the same batches. Only the models are ours, as rsl-rl has none like them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import torch
from rsl_rl.algorithms import PPO
from rsl_rl.models import MLPModel, RNNModel
from rsl_rl.modules import MLP, RNN
from rsl_rl.storage import RolloutStorage
from rsl_rl.utils import unpad_trajectories
from tensordict import TensorDict
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.speed.rondo import on_ranks, timed, trainer
from benchmarks.speed.tuning import cores
from benchmarks.support.small_batches import SMALL_BATCHES
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.adapters.features import OWN, SETS
from rondo_policies.algorithms.ppo import RolePPO
from rondo_policies.config.settings import Network, Training
from rondo_policies.envs.team_env import CONTEXT, PRIVILEGED

GAUSSIAN = {"class_name": "GaussianDistribution", "init_std": 0.4, "std_type": "log"}
SIDE = 1536
"""Of the square matrices whose product gives the machine's rate."""
REPEATS = 11
PADDING = "padding"
"""Stands in for the latent that Rondo's critic reads, so that both critics have the same size."""


class SetsAndMemory(RNNModel):
    """Rondo's student, from torch's and rsl-rl's own layers."""

    def __init__(self, example: TensorDict, network: Network, actions: int) -> None:
        super().__init__(example, {"actor": [OWN]}, "actor", actions, rnn_type="gru", distribution_cfg=dict(GAUSSIAN))
        sets = {name: nn.Linear(example[name].shape[-1], network.embedding) for name in SETS if name in example}
        self.sets, width = nn.ModuleDict(sets), self.obs_dim + len(sets) * network.embedding
        self.rnn, self.head = RNN(width, network.memory, 1, "gru"), nn.Linear(network.memory, network.latent)
        self.mlp = MLP(width + network.latent, actions, network.hidden, "relu")

    def get_latent(self, obs: TensorDict, masks: Tensor | None = None, hidden_state: Tensor | None = None) -> Tensor:
        pooled = [(layer(obs[name]).relu() * obs[name][..., -1:]).sum(-2) for name, layer in self.sets.items()]
        embedding = torch.cat([obs[OWN], *pooled], -1)
        latent = nn.functional.normalize(self.head(self.rnn(embedding, masks, hidden_state).squeeze(0)), dim=-1)
        return torch.cat([embedding if masks is None else unpad_trajectories(embedding, masks), latent], -1)


def stock(actor: MLPModel, example: TensorDict, settings: Training) -> PPO:
    """With the choices that an expert makes for speed: ReLU, a fused Adam, and no clipping of values."""
    groups = {"critic": [name for name in (PRIVILEGED, CONTEXT, PADDING) if name in example]}
    critic = MLPModel(example, groups, "critic", 1, settings.network.hidden, "relu")
    storage = RolloutStorage("rl", len(example), settings.steps, example, [actor.distribution.output_dim], "cpu")
    ppo = PPO(actor, critic, storage, settings.epochs, settings.minibatches, use_clipped_value_loss=False)
    ppo.optimizer = torch.optim.Adam(ppo.optimizer.param_groups[0]["params"], settings.learning_rate, fused=True)
    return ppo


def update() -> dict[str, float]:
    """Samples a second through an update in which all robots are students, and its share of the machine's best rate."""
    ours = _played()
    settings, seen = load_recipe("pursuit", SMALL_BATCHES).training, ours.storage.observations.exclude("shirt", "keep")
    seen[PADDING] = torch.rand(*seen.shape, settings.network.latent)
    theirs = stock(SetsAndMemory(seen[0], settings.network, ours.actor.student.actions), seen[0], settings)
    with torch.inference_mode():
        for step, rewards, dones in zip(seen, ours.storage.rewards, ours.storage.dones, strict=True):
            theirs.act(step)
            theirs.process_env_step(step, rewards[:, 0], dones[:, 0], {})
        theirs.compute_returns(seen[-1])

    square, best = torch.rand(SIDE, SIDE), []
    for count in {1, cores()}:
        with threads(count):
            jobs = {"alone": ours.update, "stock": theirs.update, "product": partial(torch.mm, square, square)}
            best.append(_medians(jobs))
    seconds = {name: min(each[name] for each in best) for name in best[0]} | on_ranks(_on_a_rank)
    counter = FlopCounterMode(display=False)
    with counter:
        ours.update()
    peak = 2 * SIDE**3 / seconds.pop("product")
    shares = {f"{name}_share": counter.get_total_flops() / seconds[name] / peak for name in ("alone", "ranks")}
    return {name: seen.numel() / each for name, each in seconds.items()} | shares | {"gflops": peak / 1e9}


def _played() -> RolePPO:
    run = trainer("pursuit", *SMALL_BATCHES, "training.scheme=student-only")
    for _ in range(3):
        run.iterate(0.5)
    run.runners[0].play(0.5)
    return run.runners[0].algorithm.learners[0]


def _on_a_rank() -> dict[str, float]:
    return _medians({"ranks": _played().update})


def _medians(jobs: dict[str, Callable[[], object]]) -> dict[str, float]:
    """In seconds. The jobs take turns, so that all meet the same machine."""
    times = torch.tensor([[timed(job) for job in jobs.values()] for _ in range(REPEATS)])
    return dict(zip(jobs, times.median(0).values.tolist(), strict=True))


@contextmanager
def threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    yield
    torch.set_num_threads(before)
