import signal
import subprocess
import sys
import time

import psutil
import pytest

PARENT = """
import subprocess, sys
from rondo_sim.common.tether import tethered
with subprocess.Popen([sys.executable, "-c", sys.argv[1]]) as child, tethered(child):
    print(flush=True)
    child.wait()
"""
CHILD = """
import signal, subprocess, sys, time
helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
def save(*_):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(0.3)
    sys.exit(f"saved while its helper's status was {helper.poll()}")
signal.signal(signal.SIGTERM, save)
print(flush=True)
time.sleep(100)
"""


def running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_child_saves_and_ends_with_all_of_its_own_when_its_parent_is_killed(number):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PARENT, CHILD], **pipes) as parent:
        parent.stdout.readline(), parent.stdout.readline()
        family = psutil.Process(parent.pid).children(recursive=True)
        parent.send_signal(number)
        deadline = time.monotonic() + 30
        while (left := list(filter(running, family))) and time.monotonic() < deadline:
            time.sleep(0.05)
        for process in left:
            process.kill()
        assert len(family) == 3 and not left
        assert "saved while its helper's status was None" in parent.stderr.read()
