"""A spec and its drive need neither torch nor MuJoCo."""

import subprocess
import sys

import numpy as np
import pytest
import torch

from rondo_assets import ROBOTS
from rondo_core.robot.spec import robot_of
from rondo_core.yaml_file import YamlFile

SPECS = sorted(ROBOTS.glob("*.yaml"))


@pytest.mark.parametrize("spec", SPECS, ids=lambda path: path.stem)
def test_a_drive_steers_arrays_as_it_does_tensors_and_within_its_limits(spec):
    drive = robot_of(YamlFile.read(spec)).drive
    velocity = np.random.default_rng(0).normal(0, drive.max_speed, (200, 2))
    twist = drive.steer(velocity)
    assert isinstance(twist, np.ndarray) and (abs(twist) <= np.array(drive.top_twist) + 1e-9).all()
    np.testing.assert_allclose(twist, drive.steer(torch.from_numpy(velocity)), atol=1e-9)
    ahead = drive.steer(np.array([2 * drive.max_speed, 0]))
    assert ahead[0] == pytest.approx(drive.max_speed) and not ahead[1:].any()


def test_a_spec_is_read_without_the_simulator():
    code = (
        "import sys, pathlib; from rondo_core.robot.spec import robot_of; from rondo_core.yaml_file import YamlFile;"
        "print(len(robot_of(YamlFile.read(pathlib.Path(sys.argv[1]))).drive.rest),"
        " {'torch', 'mujoco'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code, ROBOTS / "op3.yaml"], text=True) == "20 set()\n"
