import signal
import subprocess
import sys
import time

import psutil

from rondo_core.policy_file import PolicyFile
from rondo_policies.policy.checkpoint import Checkpoint
from rondo_sim.backends import isaac


def test_a_team_trains_in_isaac_labs_own_process_and_is_saved_on_ctrl_c(tmp_path):
    run, settings = tmp_path / "a run", ["worlds=8", "steps=8", "checkpoint_seconds=1", "arenas.scale=[0.8,1.5]"]
    checkpoint, small = (
        run / "checkpoint.pt",
        ["--set=game.seconds=2", *(f"--set=training.{each}" for each in settings)],
    )
    train = ["train", "pursuit", "--backend=isaac", "--device=cpu", "--minutes=10", f"--out={run}", *small]
    with subprocess.Popen([sys.executable, "-m", "rondo_launch", *train], stdout=subprocess.PIPE, text=True) as job:
        try:
            while not (checkpoint.exists() and Checkpoint.load(checkpoint).provenance.samples):
                assert job.poll() is None
                time.sleep(0.2)
            earlier = Checkpoint.load(checkpoint)
            time.sleep(0.5)  # The next iteration has begun.
            assert psutil.Process(job.pid).cmdline()[0] == str(isaac.python())
            assert not psutil.Process(job.pid).children()
        finally:
            job.send_signal(signal.SIGINT)
        output, _ = job.communicate()
    assert (job.returncode, output) == (0, f"{run / 'policy.onnx'}\n")
    last = Checkpoint.load(checkpoint)
    assert (
        PolicyFile(run / "policy.onnx").spec.provenance.samples == last.provenance.samples > earlier.provenance.samples
    )
    changes = [(last.policies["blue"][name] - old).abs().max() for name, old in earlier.policies["blue"].items()]
    assert 0 < max(changes) < 1
