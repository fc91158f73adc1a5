"""Rondo's end of the `isaac` backend, which needs no Isaac Lab."""

import sys

import mujoco
import numpy as np
import pytest
import torch

from rondo_core.errors import RondoError
from rondo_sim.backends import Compute
from rondo_sim.backends.isaac.delay import Delay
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
    python = tmp_path / "python"
    python.write_text(f"#!/bin/sh\n{script}\n")
    python.chmod(0o755)
    monkeypatch.setenv("RONDO_ISAAC_PYTHON", str(python))
    with pytest.raises(error, match=cause):
        start()
