"""Real ranks on loopback, started as torchrun starts them. They are forked from one process that has the imports."""

import multiprocessing
import os
import socket
import sys
from pathlib import Path

import torch
from torch.distributed import TCPStore

from rondo_launch.cli import main
from rondo_launch.runs import training
from rondo_launch.runs.torchrun import joined
from rondo_policies.common import ranks
from tests.policies.runs import collect, learner, soccer, train, trainer, world

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    ["rondo_launch.runs.training", "rondo_policies.training.curriculum.alp_gmm", "torch._dynamo"]
)
PATIENCE = 300


class Ranks:
    def __init__(self, folder, work, arguments, after=None):
        """A rank for each of `arguments` calls `work` with them in `folder`. They may restart those `after`."""
        self._store = after._store if after else _loopback_store()
        port = self._store.port
        self._folder, count = folder, str(len(arguments))
        shared = {"WORLD_SIZE": count, "LOCAL_WORLD_SIZE": count, "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port)}
        shared |= {"TORCHELASTIC_USE_AGENT_STORE": "True", "GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}
        shared["TORCHELASTIC_RESTART_COUNT"] = "1" if after else "0"
        self.processes = [
            FORKS.Process(target=_rank, args=(shared | {"RANK": str(rank)}, folder, work, own), daemon=True)
            for rank, own in enumerate(arguments)
        ]
        for process in self.processes:
            process.start()

    def finish(self):
        """Each one's exit code, and what each printed."""
        for process in self.processes:
            process.join(PATIENCE)
            process.kill()
        said = [(self._folder / f"rank-{rank}.txt").read_text("utf-8") for rank in range(len(self.processes))]
        return [process.exitcode for process in self.processes], said


def _loopback_store():
    listener = socket.create_server(("127.0.0.1", 0))
    return TCPStore("127.0.0.1", listener.getsockname()[1], is_master=True, master_listen_fd=listener.detach())


def _rank(environment, folder, work, arguments):
    os.environ.update(environment)
    os.chdir(folder)
    sys.stdout = sys.stderr = Path(f"rank-{environment['RANK']}.txt").open("w", 1, "utf-8")  # noqa: SIM115
    sys.exit(work(*arguments))


def command(*arguments):
    """`rondo train`, with the recipes of the working folder. Exports are slow, and tested elsewhere."""
    sys.modules["rondo_launch.recipes.recipe"].RECIPES = Path.cwd()
    training.export_run = lambda _, path, team: print(f"rank {ranks.index()}", file=path.open("a"), flush=True)
    return main(["train", *map(str, arguments), "--device", "cpu"])


BRIEF = {"game": {"seconds": 0.2}}
PLANS = {
    "league": {
        "scenario": soccer((2, 2), 0.3),
        "worlds": 16,
        "roles": ["keeper", "field"],
        "league": {"sides": "parallel", "latest": 0.25, "pool": 0.25, "snapshot_samples": 1, "courts": 1},
        "kickstart": {"teachers": ["scripted"]},
        "experience": {"record": 1},
    },
    "levels": {"scenario": BRIEF, "worlds": 48, "curriculum": {"kind": "levels", "promotion": 0}},
    "alp-gmm": {"scenario": BRIEF, "worlds": 64, "curriculum": {"kind": "alp-gmm"}},
    "eyes": {"scenario": BRIEF | {"teams": [1, 1], "camera": {"rooms": ["office"]}}, "worlds": 4},
}
ONE_BATCH = {"scenario": {"game": {"seconds": 0.7}}, "epochs": 1, "minibatches": 1}


def learn_together():
    """Leave all that this rank knows after each plan, and after one update on a rollout that is also kept."""
    with joined(None, "cpu"):
        found = {}
        for name, plan in PLANS.items():
            run = trainer(folder=Path(name), steps=8, epochs=1, minibatches=2, **plan)
            began = torch.cat([weights.flatten() for weights in run.policies["blue"].values()])
            curves = train(run, 3)
            found[name] = {"state": run.state(), "curves": curves, "positions": world(run).state.position}
            found[name] |= {"began": began, "policies": run.policies}
            if name == "alp-gmm":
                found[name]["means"] = torch.tensor(run.runners[0].curriculum._mixture.means_)

        run = trainer(worlds=8, **ONE_BATCH)
        collect(run)
        own, storage = learner(run), learner(run).storage
        own.acted[: 5 * ranks.index(), ::2] = 0  # So that the ranks should not count the same.
        storage.advantages += 3 * ranks.index()
        fields = {name: getattr(storage, name) for name in ("actions", "actions_log_prob", "returns", "advantages")}
        found["rollout"] = {**fields, "acted": own.acted, "seen": dict(storage.observations)}
        found["rollout"] |= {"old": storage.distribution_params, "students": own.stage.students}
        models = torch.nn.ModuleList([own.actor, own.critic])
        found["before"] = {name: weights.clone() for name, weights in models.state_dict().items()}
        own.max_grad_norm = float("inf")
        found["losses"] = own.update()[0]
        found["gradients"] = [parameter.grad for parameter in models.parameters()]
        torch.save(found, f"found-{ranks.index()}.pt")
