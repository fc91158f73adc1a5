"""BenchMARL's MAPPO on VMAS's `simple_tag`, set for speed. This runs in the peers' environment."""

import time
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import torch
from benchmarl.algorithms import MappoConfig
from benchmarl.environments import VmasTask
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.experiment.callback import Callback
from benchmarl.models import MlpConfig
from policies.rondo_policies.common.heap import keep_freed_memory

from benchmarks.speed.tuning import cores, fastest
from benchmarks.speed.vmas import SIMPLE_TAG

ITERATIONS = 2
"""Timed after the first, which also builds the buffers."""


def training(epochs: int, hidden: list[int]) -> dict[str, Any]:
    """Agent samples a second. The evader is trained too, so it counts."""
    keep_freed_memory()  # As Rondo does.
    # A minibatch is in world steps. Fewer worlds or smaller minibatches are slower, and so are 65,536 worlds.
    settings = [
        {"worlds": 4096, "steps": 16, "minibatch": 16_384, "threads": cores()},
        {"worlds": 16_384, "steps": 8, "minibatch": 8192, "threads": cores()},
        {"worlds": 16_384, "steps": 8, "minibatch": 32_768, "threads": cores()},
        {"worlds": 16_384, "steps": 8, "minibatch": 32_768, "threads": 1},
    ]
    return fastest(partial(_rate, epochs, hidden), settings)


def usual(epochs: int, hidden: list[int]) -> dict[str, Any]:
    """The same with batches of a common size, which take eight times as many gradient steps for each sample."""
    keep_freed_memory()
    settings = [{"worlds": 1024, "steps": 16, "minibatch": 2048, "threads": count} for count in {1, cores()}]
    return fastest(partial(_rate, epochs, hidden), settings)


class Clock(Callback):
    """Marks the end of each iteration, at which the last group has been updated."""

    def __init__(self) -> None:
        super().__init__()
        self.marks: list[float] = []

    def on_train_end(self, training_td: object, group: str) -> None:
        if group == [*self.experiment.train_group_map][-1]:
            self.marks.append(time.perf_counter())


def _rate(epochs: int, hidden: list[int], worlds: int, steps: int, minibatch: int, threads: int) -> float:
    torch.set_num_threads(threads)
    task = VmasTask.SIMPLE_TAG.get_from_yaml()
    task.config |= SIMPLE_TAG
    algorithm = MappoConfig.get_from_yaml()
    algorithm.share_param_critic, algorithm.use_tanh_normal, algorithm.minibatch_advantage = True, False, True
    network = MlpConfig(num_cells=hidden, layer_class=torch.nn.Linear, activation_class=torch.nn.ReLU)
    config = ExperimentConfig.get_from_yaml()
    config.on_policy_n_envs_per_worker, config.on_policy_collected_frames_per_batch = worlds, worlds * steps
    config.on_policy_minibatch_size, config.on_policy_n_minibatch_iters = minibatch, epochs
    config.max_n_frames, config.max_n_iters = None, 1 + ITERATIONS
    config.share_policy_params, config.adam_extra_kwargs = True, {"fused": True}
    config.evaluation, config.render, config.create_json, config.loggers = False, False, False, []
    clock = Clock()
    with TemporaryDirectory() as config.save_folder:
        experiment = Experiment(task, algorithm, network, seed=0, config=config, callbacks=[clock])
        experiment.run()
    agents = sum(map(len, experiment.train_group_map.values()))
    return ITERATIONS * worlds * steps * agents / (clock.marks[-1] - clock.marks[0])
