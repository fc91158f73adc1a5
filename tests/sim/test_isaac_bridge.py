"""Rondo's end of the `isaac` backend, which needs no Isaac Lab."""

import json
import os
import subprocess
import sys

import mujoco
import numpy as np
import pytest
import torch

from rondo_core.errors import RondoError
from rondo_launch.cli import main
from rondo_sim.backends import Compute
from rondo_sim.backends.batch import BatchBackend
from rondo_sim.backends.isaac import borrow, interpreter
from rondo_sim.backends.isaac.delay import Delay
from rondo_sim.backends.isaac.serial import SerialBackend
from rondo_sim.env.scenario import Scenario
from rondo_sim.world.simulation import Simulation

MOTOR = """<mujoco><option timestep="0.01"/><worldbody><body><joint name="j"/><geom size="1"/></body></worldbody>
<actuator><motor joint="j" nsample="8" delay="{delay}" interp="{interp}"/></actuator></mujoco>"""


@pytest.mark.parametrize("interp", ["zoh", "linear"])
@pytest.mark.parametrize("delay", [0, 0.004, 0.025, 0.05])
def test_controls_are_as_late_as_mujoco_makes_them(delay, interp):
    model = mujoco.MjModel.from_xml_string(MOTOR.format(delay=delay, interp=interp))
    data, line = mujoco.MjData(model), Delay(model, np.array([[delay]]), "cpu")
    for control in np.random.default_rng(0).normal(size=6):
        data.ctrl[:] = control
        for ours in line.pass_through(torch.tensor([[control]]).float(), substeps=3):
            mujoco.mj_step(model, data)
            assert ours.item() == pytest.approx(data.actuator_force[0], abs=1e-5)


def test_worlds_stepped_one_by_one_are_those_of_mujocos_batch():
    model = mujoco.MjModel.from_xml_string(MOTOR.format(delay=0.025, interp="linear"))
    fields = {"dof_armature": np.array([[0.0], [3000.0]])}
    backends = [kind(model, 2, fields) for kind in (SerialBackend, BatchBackend)]
    for backend in backends:
        for worlds in ([True, True], [False, False], [True, False]):
            backend.reset(torch.tensor(worlds))
            backend.ctrl += 1000
            backend.step(5)
    assert 0 < backends[0].qvel[0] < backends[0].qvel[1]
    torch.testing.assert_close(backends[0].qvel, backends[1].qvel)


def fake_python(monkeypatch, folder, script):
    python = folder / "python"
    python.write_text(f"#!/bin/sh\n{script}\n")
    python.chmod(0o755)
    monkeypatch.setenv("RONDO_ISAAC_PYTHON", str(python))


def start():
    return Simulation(Scenario(), 2, 0, Compute.choose("isaac", "cpu"))


def test_an_absent_isaac_lab_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("RONDO_CACHE", str(tmp_path))
    monkeypatch.delenv("RONDO_ISAAC_PYTHON", raising=False)
    with pytest.raises(RondoError, match=r"python -m rondo_sim\.backends\.isaac"):
        start()
    assert not list(tmp_path.iterdir())
    monkeypatch.setenv("RONDO_ISAAC_PYTHON", sys.executable)
    with pytest.raises(RondoError, match="finds no isaaclab"):
        start()


@pytest.mark.parametrize(
    ("script", "error", "cause"),
    [("echo no such driver >&2; exit 3", RondoError, "status 3:\nno such driver"), ("kill -9 $$", MemoryError, "^$")],
)
def test_a_worker_that_dies_is_explained(monkeypatch, tmp_path, script, error, cause):
    fake_python(monkeypatch, tmp_path, script)
    with pytest.raises(error, match=cause):
        start()


@pytest.mark.parametrize("arguments", [["train", "pursuit"], ["eval", "pursuit"], ["play"], ["league", "pursuit", "a"]])
def test_a_command_becomes_isaac_labs_interpreter(monkeypatch, tmp_path, arguments):
    fake_python(monkeypatch, tmp_path, '[ "$2" = -c ] || { shift 3; echo $$ "$@"; }')
    command = ["-m", "rondo_launch", *arguments, "--backend", "isaac"]
    with subprocess.Popen([sys.executable, *command], stdout=subprocess.PIPE, text=True) as job:
        assert job.communicate()[0].split() == [str(job.pid), *command]


def test_a_job_stays_where_it_is_if_the_users_isaac_lab_lacks_what_rondo_needs(monkeypatch, tmp_path, capsys):
    (tmp_path / "isaaclab.py").touch()
    (old := tmp_path / "rsl_rl_lib-5.5.1.dist-info").mkdir()
    (old / "METADATA").write_text("Name: rsl-rl-lib\nVersion: 5.5.1\n")
    monkeypatch.setattr(os, "execv", lambda *_: pytest.fail("the job was handed over"))
    fake_python(monkeypatch, tmp_path, f'shift; PYTHONPATH="{tmp_path}" exec "{sys.executable}" "$@"')
    interpreter.hand_over(["-m", "rondo_launch"])
    assert "lacks rsl-rl-lib<6.2,>=6.1, so only the physics runs there" in capsys.readouterr().err
    monkeypatch.setenv("RONDO_ISAAC_PYTHON", sys.executable)
    with pytest.raises(RondoError, match="finds no isaaclab"):
        interpreter.hand_over(["-m", "rondo_launch"])


def test_a_comparison_gets_isaac_labs_scores_from_its_interpreter(monkeypatch, tmp_path, capfd):
    fake_python(monkeypatch, tmp_path, r"""[ "$2" = -c ] || { shift 5; echo "{\"given\": \"$*\"}"; }""")
    job = ["eval", "pursuit", "--policy=random", "--episodes=2", "--seed=7", "--device=cpu", "--set=game.seconds=0.5"]
    assert main([*job, "--json", "--backend=mujoco", "--backend=isaac"]) == 0
    scores = json.loads(capfd.readouterr().out)
    assert list(scores) == ["mujoco", "isaac"] and scores["mujoco"]["episodes"] == 2
    assert {*job, "--backend=isaac", "--json"} <= set(scores["isaac"]["given"].split())


def test_a_comparison_that_is_killed_in_isaac_lab_is_put_down_to_memory(monkeypatch, tmp_path, capfd):
    fake_python(monkeypatch, tmp_path, '[ "$2" = -c ] || kill -9 $$')
    assert main(["eval", "pursuit", "--backend=isaac", "--backend=mujoco", "--device=cpu", "--json"]) == 2
    output, errors = capfd.readouterr()
    assert not output and "ran out of memory; lower --episodes" in errors


def test_only_plain_python_is_borrowed_from_rondos_environment(tmp_path):
    for file in ("plain/__init__.py", "spread/part.py", "built/__init__.py", "built/inner/fast.cpython-311.so"):
        (tmp_path / "lent" / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "lent" / file).touch()
    (script := tmp_path / "script.py").write_text("import plain, spread.part, sys; print(sys.argv[1:]); import built")
    command = [sys.executable, "-I", borrow.__file__, json.dumps([str(tmp_path / "lent")]), script, "-x"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout == "['-x']\n" and "No module named 'built'" in done.stderr
