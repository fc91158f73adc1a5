"""The launch scripts, with mocks for Slurm and for what they start."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from torch.distributed.run import parse_args

SCRIPTS = Path(__file__).parents[2] / "launch"
AWKWARD = 'description=a "b" $(touch sprung); c'
RECORD = 'printf "%s\\n" "$@" > draft$$; mv draft$$ "called${SLURM_NODEID:-}"'
MOCKS = {
    "rondo": RECORD,
    "torchrun": f'{RECORD}; while [[ -e busy ]]; do sleep 0.02; done; exit "${{CODE:-0}}"',
    "srun": 'shift 3; SLURM_NODEID=0 "$@" & SLURM_NODEID=1 "$@" && wait $!',
    "scontrol": 'if [[ $1 == show ]]; then printf "node1\\nnode2\\n"; else echo "$@" > requeued; rm busy; fi',
}
JOB = {"JOB_ID": "77", "JOB_NODELIST": "node[1-2]", "JOB_NUM_NODES": "2", "GPUS_ON_NODE": "4", "CPUS_PER_TASK": "8"}


@pytest.fixture
def start(tmp_path):
    for name, text in MOCKS.items():
        (tmp_path / name).write_text(f"#!/usr/bin/env bash\n{text}\n")
        (tmp_path / name).chmod(0o755)
    job = {f"SLURM_{name}": value for name, value in JOB.items()} | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    return lambda script, *arguments, **more: subprocess.Popen(
        [SCRIPTS / script, "pursuit", *arguments], cwd=tmp_path, env=job | more
    )


def called(path):
    return path.read_text().splitlines()


def test_one_machine_asks_for_cuda_and_passes_text_on_as_it_is(start, tmp_path):
    wanted = ["train", "--device", "cuda", "pursuit", "--set", AWKWARD]
    assert start("one_gpu.sh", "--set", AWKWARD).wait(60) == 0
    assert called(tmp_path / "called") == wanted
    assert start("several_gpus.sh", "--set", AWKWARD, PROCESSES="3").wait(60) == 0
    read = parse_args(called(tmp_path / "called"))
    assert (read.nproc_per_node, read.training_script, read.training_script_args) == ("3", "rondo", wanted)


def test_a_slurm_job_queues_itself_again_and_always_resumes_one_folder(start, tmp_path):
    (tmp_path / "busy").touch()
    job = start("slurm.sbatch", "--set", AWKWARD, CODE="5")
    try:
        while len(list(tmp_path.glob("called?"))) < 2 and job.poll() is None:
            time.sleep(0.02)
        job.send_signal(signal.SIGUSR1)
        assert job.wait(60) == 5
    finally:
        (tmp_path / "busy").unlink(missing_ok=True)
    assert called(tmp_path / "requeued") == ["requeue 77"]
    for node in range(2):
        read = parse_args(called(tmp_path / f"called{node}"))
        assert (read.node_rank, read.nnodes, read.nproc_per_node, read.master_addr) == (node, "2", "4", "node1")
        assert read.training_script_args[3:] == ["--out", "runs/slurm-77", "--resume", "pursuit", "--set", AWKWARD]


def test_a_slurm_job_that_could_never_end_is_refused(start, tmp_path, capfd):
    assert start("slurm.sbatch", "--minutes", "600").wait(60) == 2
    assert "training.samples" in capfd.readouterr().err and not list(tmp_path.glob("called*"))
