"""One run in several real processes."""

import json
import os
import signal
import time

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from rondo_core.errors import RondoError
from rondo_launch.runs.torchrun import joined
from rondo_policies.policy.checkpoint import Checkpoint
from tests.launch.ranks import ONE_BATCH, PATIENCE, PLANS, Ranks, command, learn_together
from tests.policies.runs import collect, learner, trainer


def digest(value):
    return hash(json.dumps(value, default=lambda tensor: hash(tensor.numpy().tobytes())))


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pair")
    codes, said = Ranks(folder, learn_together, [(), ()]).finish()
    assert codes == [0, 0], said
    return [torch.load(folder / f"found-{rank}.pt") for rank in range(2)]


@pytest.mark.parametrize("plan", PLANS)
def test_ranks_play_other_worlds_and_hold_the_same_state(pair, plan):
    first, second = (found[plan] for found in pair)
    assert len(first["positions"]) == PLANS[plan]["worlds"] // 2
    assert not torch.isclose(first["positions"][:, 0], second["positions"][:, 0]).any()
    for part in ("began", "state", "policies", "curves", "means"):
        assert digest(first.get(part)) == digest(second.get(part)), part
    ended = torch.cat([weights.flatten() for weights in first["policies"]["blue"].values()])
    assert (ended != first["began"]).float().mean() > 0.5


def test_the_episodes_and_samples_of_both_ranks_count(pair):
    league, levels, alp = (pair[0][plan]["state"] for plan in ("league", "levels", "alp-gmm"))
    assert league["samples"] == 3 * 8 * 16 * 2 * 2  # Iterations, steps, worlds, robots, sides.
    assert league["results"] and len(league["camps"][0]["pool"]) == 1 + 3
    # A world ends an episode every third step, so one rank alone has at most 8 in each of its eased worlds.
    assert levels["camps"][0]["syllabus"]["level"] == 1
    assert len(alp["camps"][0]["syllabus"]["history"]) > 8 * 24


def test_the_gradient_is_that_of_one_process_with_both_rollouts(pair):
    rollouts = [found["rollout"] for found in pair]
    students = rollouts[0]["students"]

    def both(take):
        """Students come first."""
        parts = [take(rollout) for rollout in rollouts]
        return torch.cat([part[:, :students] for part in parts] + [part[:, students:] for part in parts], 1)

    run = trainer(worlds=8, **ONE_BATCH)
    collect(run)
    alone, storage = learner(run), learner(run).storage
    models = torch.nn.ModuleList([alone.actor, alone.critic])
    models.load_state_dict(pair[0]["before"])
    for name in ("actions", "actions_log_prob", "returns", "advantages"):
        setattr(storage, name, both(lambda rollout, name=name: rollout[name]))
    for name in rollouts[0]["seen"]:
        storage.observations[name] = both(lambda rollout, name=name: rollout["seen"][name])
    storage.distribution_params = tuple(both(lambda rollout, n=n: rollout["old"][n]) for n in range(2))
    alone.acted, alone.max_grad_norm = both(lambda rollout: rollout["acted"]), float("inf")

    assert alone.update()[0] == pytest.approx(pair[1]["losses"], abs=1e-5)
    gradients = [parameter.grad for parameter in models.parameters()]
    assert all(gradient.any() for gradient in gradients)
    torch.testing.assert_close(pair[1]["gradients"], gradients, atol=1e-6, rtol=1e-4)


@pytest.fixture
def folder(tmp_path):
    tiny = "training: {worlds: 6, steps: 4, epochs: 1, minibatches: 1, checkpoint_seconds: 0, "
    tiny += "priors: {approach: true}, "
    (tmp_path / "pursuit.yaml").write_text(tiny + "samples: 72}")
    (tmp_path / "second.yaml").write_text(tiny + "warm_start: pursuit}")
    return tmp_path


def saved(run):
    return Checkpoint.load(run / "checkpoint.pt")


def running_past(samples, folder, count, *arguments, after=None):
    team = Ranks(folder, command, [("pursuit", "--out", "my run", *arguments)] * count, after)
    deadline = time.monotonic() + PATIENCE
    while not (folder / "my run/checkpoint.pt").exists() or saved(folder / "my run").trainer["samples"] <= samples:
        assert all(process.is_alive() for process in team.processes) and time.monotonic() < deadline, team.finish()
        time.sleep(0.1)
    return team


def test_a_killed_rank_ends_the_run_and_any_number_of_ranks_resume_it(folder, rondo, monkeypatch):
    run, iteration = folder / "my run", 6 * 3 * 4
    team = running_past(iteration, folder, 2, "--set", "training.samples=1000000000")
    team.processes[1].kill()
    codes, said = team.finish()
    assert codes == [2, -signal.SIGKILL] and "--resume" in said[0] and "Traceback" not in said[0]
    killed = saved(run).trainer["samples"]

    team = running_past(killed, folder, 3, "--resume", after=team)
    os.kill(team.processes[2].pid, signal.SIGTERM)
    codes, said = team.finish()
    assert codes == [0, 0, 0] and f"after {killed:,} samples" in said[0] and "Stopped and saved" in said[0]
    assert said[1:] == ["", ""] and (run / "policy.onnx").read_text() == "rank 0\n"
    assert saved(run).provenance.hardware.startswith("3 × ")

    end = saved(run).trainer["samples"] + iteration
    time.sleep(1)  # TensorBoard orders its files by the second in which each began.
    monkeypatch.setattr("rondo_launch.runs.training.export_run", lambda *_: None)
    assert rondo("train", folder / "pursuit.yaml", "--out", run, "--resume", "--set", f"training.samples={end}")[0] == 0
    adam = saved(run).trainer["camps"][0]["learners"][0]["optimizer_state_dict"]["state"][0]
    assert adam["step"] == end / iteration
    assert len(list(run.glob("events.*"))) == 3
    assert EventAccumulator(str(run)).Reload().Scalars("loss/value")[-1].step == end


def test_ranks_go_through_stages_and_stop_together_at_a_time_limit(folder):
    codes, said = Ranks(folder, command, [("second", "--stages", "--minutes", 0.005)] * 2).finish()
    assert codes == [0, 0], said
    assert [path.name for path in (folder / "runs").iterdir()] == ["second"]
    stage, last = saved(folder / "runs/second/stages/pursuit"), saved(folder / "runs/second")
    assert stage.trainer["samples"] == 72 and last.minutes >= 0.005
    assert last.provenance.samples == last.trainer["samples"] + 72


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (["--seed", "1"], ["--seed", "2"], "differ in their seed"),
        (["--out", "here"], ["--out", "elsewhere"], "file system that all machines share"),
        (["--set", "training.worlds=2"], ["--set", "training.worlds=2"], "training.worlds: 2 are shared out among 2"),
    ],
)
def test_ranks_that_cannot_work_together_say_why(folder, first, second, cause):
    codes, said = Ranks(folder, command, [("pursuit", *first), ("pursuit", *second)]).finish()
    assert codes == [2, 2] and all(cause in each for each in said)
    assert not list(folder.rglob("checkpoint.pt"))


@pytest.mark.parametrize(
    ("gpus", "device", "cause"),
    [(0, "cuda", "no 'cuda:0'"), (1, None, "--nproc-per-node"), (2, "cuda:1", "on one GPU"), (2, None, None)],
)
def test_each_rank_gets_a_gpu_of_its_own_or_is_refused(monkeypatch, gpus, device, cause):
    calls = []
    for name, value in {"WORLD_SIZE": "4", "LOCAL_WORLD_SIZE": "2", "LOCAL_RANK": "1"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.cuda, "set_device", calls.append)
    monkeypatch.setattr(torch.distributed, "is_nccl_available", lambda: True)
    monkeypatch.setattr(torch.distributed, "init_process_group", lambda carriers, **_: calls.append(carriers))
    monkeypatch.setattr(torch.distributed, "rendezvous", lambda _: iter([(torch.distributed.HashStore(), 3, 4)]))
    monkeypatch.setattr(torch.distributed, "destroy_process_group", lambda: None)
    if cause:
        with pytest.raises(RondoError, match=cause), joined(None, device):
            pass
    else:
        with joined(None, device) as compute:
            assert compute.device == "cuda:1" and calls == ["cuda:1", "cpu:gloo,cuda:nccl"]
