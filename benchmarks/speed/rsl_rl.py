"""Stock rsl-rl's PPO beside Rondo's, on the same batches. Only the models are ours, as rsl-rl has none like them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from rsl_rl.algorithms import PPO
from rsl_rl.models import MLPModel, RNNModel
from rsl_rl.modules import MLP, RNN
from rsl_rl.storage import RolloutStorage
from rsl_rl.utils import unpad_trajectories
from tensordict import TensorDict
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.speed.rondo import trainer
from benchmarks.speed.tuning import cores
from rondo_policies.features import OWN, SETS
from rondo_policies.settings import Network, Training
from rondo_policies.team_env import CONTEXT, PRIVILEGED

GAUSSIAN = {"class_name": "GaussianDistribution", "init_std": 0.4, "std_type": "log"}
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


def stock(actor: MLPModel, example: TensorDict, settings: Training, epochs: int) -> PPO:
    """With the choices that an expert makes for speed: ReLU, a fused Adam, and no clipping of values."""
    groups = {"critic": [name for name in (PRIVILEGED, CONTEXT, PADDING) if name in example]}
    critic = MLPModel(example, groups, "critic", 1, settings.network.hidden, "relu")
    storage = RolloutStorage("rl", len(example), settings.steps, example, [actor.distribution.output_dim], "cpu")
    ppo = PPO(actor, critic, storage, epochs, settings.minibatches, use_clipped_value_loss=False)
    ppo.optimizer = torch.optim.Adam(ppo.optimizer.param_groups[0]["params"], settings.learning_rate, fused=True)
    return ppo


def update(recipe: str, repeats: int = 12) -> dict[str, float]:
    """Samples a second through the recipe's update when all robots are students, each at its best thread count."""
    run = trainer(recipe, "training.scheme=student-only", "training.warm_start=null")
    camp, settings = run.camps[0], run.settings
    for _ in range(3):
        camp.play(0.5)
        camp.learn(0.5)
    camp.play(0.5)
    ours = camp.learners[0]
    seen = ours.storage.observations.exclude("shirt", "keep")
    seen[PADDING] = torch.rand(*seen.shape, settings.network.latent)
    theirs = stock(SetsAndMemory(seen[0], settings.network, camp.env.num_actions), seen[0], settings, settings.epochs)
    with torch.inference_mode():
        for step, rewards, dones in zip(seen, ours.storage.rewards, ours.storage.dones, strict=True):
            theirs.act(step)
            theirs.process_env_step(step, rewards[:, 0], dones[:, 0], {})
        theirs.compute_returns(seen[-1])

    seconds = fastest({"rondo": ours.update, "stock": theirs.update, "product": _product()}, repeats)
    with FlopCounterMode(display=False, custom_mapping={torch.ops.aten.addmm_: _addmm_flops}) as counter:
        ours.update()
    peak = 2 * SIDE**3 / seconds["product"]
    rates = {name: seen.numel() / seconds[name] for name in ("rondo", "stock")}
    return rates | {"gflops": peak / 1e9, "share": counter.get_total_flops() / seconds["rondo"] / peak}


SIDE = 1536


def _product() -> Callable[[], object]:
    square = torch.rand(SIDE, SIDE)
    return lambda: square @ square


def _addmm_flops(_: torch.Size, left: torch.Size, right: torch.Size, **__: object) -> int:
    return 2 * left.numel() * right[1]


def fastest(jobs: dict[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    """Each job's median time, at its best number of threads. They take turns, so that all meet the same machine."""
    medians = []
    for count in {1, cores()}:
        with threads(count):
            times = [[timed(job) for job in jobs.values()] for _ in range(repeats)]
        medians.append(torch.tensor(times).median(0).values)
    return dict(zip(jobs, torch.stack(medians).amin(0).tolist(), strict=True))


@contextmanager
def threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    yield
    torch.set_num_threads(before)


def timed(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began
