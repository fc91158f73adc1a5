"""The learner on the device, with its worlds on the host, so that these checks need no Warp."""

import copy
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils import parameters_to_vector
from torch.overrides import TorchFunctionMode

from benchmarks.gpu.bench import Bench, Skipped, gap
from benchmarks.support.small_batches import SMALL_BATCHES
from rondo_core.policy_file import Provenance
from rondo_launch.recipes.recipe import load_recipe
from rondo_launch.runs.torchrun import joined
from rondo_policies.algorithms.ppo import RolePPO
from rondo_policies.common import ranks
from rondo_policies.policy.export import export
from rondo_policies.training.trainer import Trainer
from rondo_sim.backends import Compute

DRAWS = (torch.rand, torch.rand_like, torch.randn, torch.randn_like, torch.randperm)
ALLOWED = 0.1
"""Of the length of an update. Adam makes a full step of a gradient that is all rounding error."""


class HostDraws(TorchFunctionMode):
    """The same random numbers on any device."""

    def __init__(self) -> None:
        super().__init__()
        self._generator = torch.Generator().manual_seed(0)

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if func in DRAWS:
            draw = getattr(torch, func.__name__.removesuffix("_like"))
            result.copy_(draw(result.numel(), generator=self._generator).view_as(result))
        return result


class Pupil:
    """`pursuit`, learned on a device."""

    def __init__(self, device: str, worlds: int) -> None:
        self.recipe, self._device = load_recipe("pursuit", [*SMALL_BATCHES, f"training.worlds={worlds}"]), device
        (runner,) = Trainer(self.recipe, self.recipe.training, 0, Compute(), Path()).runners
        self.env, self.policy, self._draws = runner.env, copy.deepcopy(runner.policy).to(device), HostDraws()
        with self._draws:
            seen = self.env.get_observations().to(device)
            self.learner = RolePPO(
                seen, self.policy.students[0], self.recipe.training, runner.algorithm.learners[0].stage
            )
        self.learner.load(runner.algorithm.learners[0].save())

    @property
    def weights(self) -> Tensor:
        return parameters_to_vector([*self.learner.actor.parameters(), *self.learner.critic.parameters()]).detach()

    @torch.inference_mode()
    def play(self, follower: "Pupil | None" = None) -> None:
        """A follower acts on the same observations, and is paid the same rewards."""
        pupils, seen = [follower, self] if follower else [self], self.env.get_observations()
        for _ in range(self.recipe.training.steps):
            *_, actions = (pupil._call("act", seen) for pupil in pupils)
            seen, rewards, dones, extras = self.env.step(actions.cpu())
            for pupil in pupils:
                pupil._call("process_env_step", seen, rewards, dones, {"acted": extras["acted"].to(pupil._device)})
        for pupil in pupils:
            pupil._call("compute_returns", seen)

    def learn(self) -> None:
        self._call("update")

    def _call(self, method: str, *values: Any) -> Any:
        moved = (each if isinstance(each, dict) else each.to(self._device) for each in values)
        with self._draws:
            return getattr(self.learner, method)(*moved)


def update(bench: Bench) -> str:
    host, device = Pupil("cpu", bench.worlds), Pupil(bench.device, bench.worlds)
    before = host.weights
    host.play(device)
    host.learn(), device.learn()
    apart = float((device.weights.cpu() - host.weights).norm() / (host.weights - before).norm())
    assert apart <= ALLOWED, f"the weights differ by {apart:.1%} of the update, and {ALLOWED:.0%} is allowed"
    device.play()
    rate = device.env.num_envs * device.recipe.training.steps / bench.seconds(device.learner.update)
    return f"within {apart:.1%} of the host's update; {rate:,.0f} samples/s"


def exported(bench: Bench) -> str:
    pupil = Pupil(bench.device, 64)
    for _ in range(2):
        pupil.play(), pupil.learn()
    recipe = pupil.recipe.model_dump(mode="json")
    made = Provenance(recipe=recipe, seed=0, commit="", minutes=0, samples=0, hardware=bench.device)
    return f"ONNX Runtime matches torch to {export(pupil.policy, made, Path('policy.onnx')):.0e}"


def two_ranks(bench: Bench) -> str:
    if bench.on_gpu and torch.cuda.device_count() < 2:
        raise Skipped("NCCL needs two GPUs")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    command = [*torchrun, "--nproc-per-node", "2", "-m", __name__, torch.device(bench.device).type]
    loopback = {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
    finished = subprocess.run(command, env=os.environ | loopback, stdout=subprocess.PIPE, text=True)
    assert not finished.returncode, "a rank failed"
    return finished.stdout.splitlines()[-1]


def _rank(kind: str) -> None:
    with joined(None, kind) as compute:
        pupil, bench = Pupil(compute.device, 64), Bench(compute.device, 64)
        ranks.copy_leader(pupil.learner.actor, pupil.learner.critic)
        before = pupil.weights
        for _ in range(2):
            pupil.play()
            seconds = bench.seconds(pupil.learner.update)
        assert not ranks.stacked(pupil.learner.storage.returns).diff(dim=0).eq(0).all(), "both played the same worlds"
        assert not pupil.weights.equal(before), "nothing was learned"
        gap(*ranks.stacked(pupil.weights), 0, "the ranks' weights")
        print(f"equal weights on {'NCCL' if bench.on_gpu else 'gloo'}; {1e3 * seconds:.0f} ms an update")


if __name__ == "__main__":
    _rank(sys.argv[1])
