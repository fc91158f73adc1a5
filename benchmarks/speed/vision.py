"""Training from cameras, by Rondo and by stock rsl-rl. Both render every world, with Rondo's renderer."""

from functools import partial

import torch
from rsl_rl.models import RNNModel
from rsl_rl.modules import CNN, RNN
from tensordict import TensorDict
from torch import Tensor, nn

from benchmarks.speed.rondo import on_ranks, rates, timed
from benchmarks.speed.rsl_rl import GAUSSIAN, stock, threads
from benchmarks.speed.tuning import cores
from rondo_core.camera import IMAGE
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.common.heap import keep_freed_memory
from rondo_policies.envs.vectorised import VectorisedGame
from rondo_policies.perception.encoder import WIDTH
from rondo_policies.perception.tracker import HIDDEN
from rondo_sim.backends import Compute

RECIPE = "soccer-vision"
SETTINGS = ["training.worlds=512", "training.steps=16", "training.scheme=student-only", "training.warm_start=null"]
SETTINGS += ["training.sight.batch=1024", "training.minibatches=8"]
"""So both take 1,024 frames to a gradient step."""


class EyesAndMemory(RNNModel):
    """The convolutions and the GRU of Rondo's eyes, without their heat maps and filters."""

    def __init__(self, example: TensorDict, hidden: tuple[int, ...], actions: int) -> None:
        sizes = {"rnn_type": "gru", "rnn_hidden_dim": HIDDEN, "distribution_cfg": dict(GAUSSIAN)}
        super().__init__(example, {"actor": ["policy"]}, "actor", actions, hidden, "relu", **sizes)
        cnn = CNN(example[IMAGE].shape[2:], 3, (16, 32, 32), (4, 3, 3), stride=2, padding="zeros", activation="relu")
        self.eyes = nn.Sequential(cnn, nn.Linear(cnn.output_dim, WIDTH), nn.ReLU())
        self.eyes.to(memory_format=torch.channels_last)
        self.rnn = RNN(self.obs_dim + WIDTH, HIDDEN, 1, "gru")

    def get_latent(self, obs: TensorDict, masks: Tensor | None = None, hidden_state: Tensor | None = None) -> Tensor:
        if masks is None:
            seen = self.eyes(obs[IMAGE].contiguous(memory_format=torch.channels_last))
        else:  # Frames that only pad a sequence are not looked at.
            seen = torch.zeros(*masks.shape, WIDTH)
            seen[masks] = self.eyes(obs[IMAGE][masks].contiguous(memory_format=torch.channels_last))
        return self.rnn(torch.cat([obs["policy"], seen], -1), masks, hidden_state).squeeze(0)


def rondo() -> dict[str, float]:
    return on_ranks(partial(rates, RECIPE, SETTINGS, iterations=2))


def rsl_rl() -> dict[str, float]:
    """Frames a second at its default of five epochs, and at two. An update's time is in proportion to its epochs."""
    keep_freed_memory()
    recipe = load_recipe(RECIPE, SETTINGS)
    settings = recipe.training
    env = VectorisedGame(recipe, "scripted", settings.worlds, 0, Compute())
    first = env.get_observations()
    ppo = stock(EyesAndMemory(first, settings.network.hidden, env.num_actions), first, settings)

    @torch.inference_mode()
    def collect() -> None:
        seen = env.get_observations()
        for _ in range(settings.steps):
            seen, *rest = env.step(ppo.act(seen))
            ppo.process_env_step(seen, *rest)
        ppo.compute_returns(seen)

    rollouts, updates = [], []
    for count in (1, 1, cores()):
        with threads(count):
            rollouts.append(timed(collect))
            updates.append(timed(ppo.update))
    frames, epoch = settings.steps * env.num_envs, min(updates) / settings.epochs
    whole = {f"whole_{epochs}": frames / (min(rollouts) + epochs * epoch) for epochs in (2, 5)}
    return whole | {"update_5": frames / (5 * epoch)}
