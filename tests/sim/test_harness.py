import mujoco
import numpy as np
import pytest
import torch

from rondo_sim.robots.loading import RobotChoice, load_robot
from rondo_sim.world.embodiments.harness import Harness


def test_a_rope_carries_up_to_its_share_of_the_weight_and_turns_the_trunk_upright():
    generator = torch.Generator().manual_seed(0)
    turned = torch.nn.functional.normalize(torch.randn(200, 1, 4, generator=generator), dim=-1)
    qpos, qvel = torch.cat([torch.zeros(200, 1, 3), turned], -1), torch.zeros(200, 1, 6)
    harness = Harness(load_robot(RobotChoice(name="t1")).legs, qpos, qvel, 9.81, generator)
    harness.pull(0.02)
    assert not qvel.any()

    harness.most.fill_(0.5)
    harness.pull(0.02)
    carried = qvel[..., 2] / (9.81 * 0.02)
    assert carried.min() >= 0 and carried.max() <= 0.5 and carried.mean() == pytest.approx(0.25, abs=0.03)
    for quaternion, spin in zip(turned[:, 0].double().numpy(), qvel[:, 0, 3:].double().numpy(), strict=True):
        spine, axis = np.zeros(3), np.zeros(3)
        mujoco.mju_rotVecQuat(spine, np.array([0.0, 0, 1]), quaternion)
        mujoco.mju_rotVecQuat(axis, spin, quaternion)
        torque = np.cross(spine, [0, 0, 1])
        assert axis / np.linalg.norm(axis) == pytest.approx(torque / np.linalg.norm(torque), abs=1e-4)
