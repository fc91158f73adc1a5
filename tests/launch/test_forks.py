"""Ranks that are forks of one process."""

import gc
import os
import signal
import subprocess
import sys
import weakref

import psutil
import pytest
import torch

from rondo_core.errors import RondoError
from rondo_launch.recipes.recipe import load_recipe
from rondo_launch.runs import training
from rondo_launch.runs.folder import RunFolder
from rondo_policies.common import ranks
from rondo_policies.common.forks import can_learn_in_a_fork
from rondo_policies.policy.checkpoint import Checkpoint
from rondo_sim.backends import Compute

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture(autouse=True)
def no_process_is_left():
    if not can_learn_in_a_fork():
        pytest.skip("autograd has threads in this process")
    before, threads = psutil.Process().children(), torch.get_num_threads()
    yield
    assert psutil.Process().children() == before and (ranks.count(), torch.get_num_threads()) == (1, threads)


def test_they_average_their_gradients_and_only_the_first_goes_on(capfd):
    with ranks.on_this_machine(3):
        torch.manual_seed(ranks.index())
        ranks.copy_leader(layer := torch.nn.Linear(2, 1))
        layer(torch.full((2,), float(ranks.index()))).backward()
        ranks.average_gradients(layer.parameters())
        everyones = ranks.gathered([ranks.index(), layer.weight.tolist(), layer.weight.grad.tolist()])
        print("heard")
    assert everyones == [[rank, layer.weight.tolist(), [[1, 1]]] for rank in range(3)]
    assert capfd.readouterr().out == "heard\n"


def test_a_fork_collects_its_own_garbage_and_none_that_it_inherits():
    def cycle():
        made = torch.nn.Identity()
        made.itself = [made]
        return made

    kept = cycle()
    with ranks.on_this_machine(2):
        inherited, own = weakref.ref(kept), weakref.ref(cycle())
        del kept
        gc.collect()
        everyones = ranks.gathered([inherited() is None, own() is None, gc.isenabled()])
    assert everyones == [[True, True, True], [False, True, True]]


@pytest.mark.parametrize(
    ("rank", "mishap", "message"),
    [
        (1, lambda: int("x"), "ValueError: invalid literal"),
        (1, lambda: os.kill(os.getpid(), signal.SIGKILL), "was killed"),
        (0, lambda: load_recipe("absent"), "neither a file"),
        (1, lambda: load_recipe("absent"), "^'absent' is neither a file"),
    ],
)
def test_one_that_fails_ends_them_all_with_its_cause(rank, mishap, message):
    with pytest.raises(RondoError, match=message), ranks.on_this_machine(2):
        if ranks.index() == rank:
            mishap()
        ranks.wait()


def test_a_run_with_many_worlds_forks_and_gives_the_same_weights_again(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "WORLDS_IN_A_PROCESS", 4)
    monkeypatch.setattr(training, "cores", lambda: 2)
    recipe, compute = load_recipe("pursuit", ["training.worlds=8", "training.samples=500"]), Compute("planar")

    def weights(name):
        training.start(recipe, folder := RunFolder(tmp_path / name), 0, None, compute, exporting=False)
        checkpoint = Checkpoint.load(folder.checkpoint)
        assert checkpoint.provenance.samples == 3 * 8 * 8 * 3
        return checkpoint.policies["blue"]

    first = weights("first")
    torch.testing.assert_close(weights("again"), first, atol=0, rtol=0)
    monkeypatch.setattr(training, "cores", lambda: 1)
    assert not weights("alone")["students.0.actor.0.weight"].equal(first["students.0.actor.0.weight"])
    monkeypatch.setattr(training, "cores", lambda: 2)
    own = recipe.model_copy(update={"training": recipe.training.model_copy(update={"algorithm": "td3.py:TD3"})})
    assert (training.processes(recipe, compute), training.processes(own, compute)) == (2, 1)


@pytest.mark.slow
def test_an_export_leaves_a_process_able_to_fork_its_ranks_and_a_foreign_one_is_found_out():
    code = """
import sys, torch
from rondo_policies.common.forks import can_learn_in_a_fork, start_autograd
if sys.argv[1] == "ours":
    start_autograd()
torch.export.export(torch.nn.Linear(2, 2), (torch.ones(2),))
start_autograd()
print(can_learn_in_a_fork())
"""
    runs = [
        subprocess.Popen([sys.executable, "-c", code, whose], stdout=subprocess.PIPE) for whose in ("ours", "other")
    ]
    assert [each.communicate()[0].strip() for each in runs] == [b"True", b"False"]
