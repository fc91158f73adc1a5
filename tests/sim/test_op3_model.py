from pathlib import Path

import mujoco
import numpy as np
import pytest

from rondo_assets import ROBOTS
from rondo_sim.robots.contacts import FLOOR
from rondo_sim.world.scene import JERSEY

VENDOR = Path(__file__).parents[3] / "shared/data/op3/op3.xml"
RATE = 120
STANCE = {"sho_roll": 1.3, "el": -0.3, "hip_pitch": -0.45, "knee": 0.96, "ank_pitch": 0.54}
CROUCH = STANCE | {"hip_pitch": -1.3, "knee": 2.3, "ank_pitch": 1.11}


def load(floating=False):
    spec = mujoco.MjSpec.from_file(str(ROBOTS / "op3.xml"))
    spec.option.timestep, spec.option.integrator = 1 / RATE, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    if floating:
        spec.option.gravity = [0, 0, 0]
    else:
        spec.worldbody.add_geom(name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[1, 1, 1], **FLOOR)
    model = spec.compile()
    return model, mujoco.MjData(model)


@pytest.fixture(scope="module")
def vendor():
    if not VENDOR.exists():
        pytest.skip("needs ../shared/data/op3")
    spec = mujoco.MjSpec.from_file(str(VENDOR))
    for part in [geom for geom in spec.geoms if geom.type == mujoco.mjtGeom.mjGEOM_MESH] + spec.meshes:
        spec.delete(part)
    model = spec.compile()
    return model, mujoco.MjData(model)


def joint_names(model):
    return [model.joint(joint).name for joint in range(1, model.njnt)]


def symmetric(model, left):
    """All 20 angles, from those of the left limbs."""
    return np.array([left.get(name[2:], 0) * (-1 if name[0] == "r" else 1) for name in joint_names(model)], float)


def pose(model, data, angles):
    data.qpos[:3], data.qpos[7:], data.ctrl = [0, 0, 1], angles, angles
    mujoco.mj_forward(model, data)


def move(model, data, target, seconds):
    for angles in np.linspace(data.ctrl, target, seconds * RATE):
        data.ctrl = angles
        mujoco.mj_step(model, data)


def touching(model, data):
    return {frozenset(model.geom(geom).name for geom in pair) for pair in data.contact.geom}


def inertias(model, data):
    """`[body, 3, 3]`, in the world's axes."""
    axes = data.ximat.reshape(-1, 3, 3)
    return axes * model.body_inertia[:, None] @ axes.mT


def test_joints_and_bodies_are_named_and_ordered_as_the_vendors(vendor):
    (model, _), (theirs, _) = load(), vendor
    assert joint_names(model) == joint_names(theirs)
    assert [model.body(body).name for body in range(model.nbody)] == [theirs.body(b).name for b in range(theirs.nbody)]


@pytest.mark.parametrize("seed", range(3))
def test_links_masses_and_camera_lie_where_the_vendors_do(vendor, seed):
    (model, data), (theirs, their_data) = load(), vendor
    angles = np.random.default_rng(seed).uniform(*model.jnt_range[1:].T)
    pose(model, data, angles)
    pose(theirs, their_data, angles)
    for field in ("xpos", "xmat", "xipos", "subtree_com", "cam_xpos", "cam_xmat"):
        assert getattr(data, field) == pytest.approx(getattr(their_data, field), abs=1e-6), field
    assert model.body_mass == pytest.approx(theirs.body_mass)
    errors = np.abs(inertias(model, data) - inertias(theirs, their_data)).max((1, 2))
    assert (errors <= 0.005 * theirs.body_inertia.max(1)).all()
    assert model.camera("egocentric").fovy == theirs.camera("egocentric").fovy


def test_soles_are_level_with_the_vendors_and_2_mm_larger(vendor):
    def bounds(model, data, body):
        pose(model, data, np.zeros(20))
        geoms = (model.geom_bodyid == model.body(body).id) & (model.geom_contype > 0)
        centres, sizes = data.geom_xpos[geoms], model.geom_size[geoms]
        return np.array([(centres - sizes).min(0), (centres + sizes).max(0)])

    for foot in ("l_ank_roll_link", "r_ank_roll_link"):
        margin = bounds(*load(), foot) - bounds(*vendor, foot)
        assert margin == pytest.approx(np.outer([-1, 1], [0.002, 0.002, 0]), abs=1e-9)


def test_it_is_made_standing_on_the_floor_with_a_servo_for_each_joint():
    model, data = load()
    mujoco.mj_forward(model, data)
    assert data.geom("l_foot").xpos[2] == pytest.approx(model.geom("l_foot").size[2])
    assert model.body_mass.sum() == pytest.approx(3.147, abs=0.001)
    assert model.actuator_trnid[:, 0].tolist() == list(range(1, 21))
    assert model.actuator_ctrlrange == pytest.approx(model.jnt_range[1:])
    assert model.geom(JERSEY).bodyid == model.site("imu").bodyid == model.body("body_link").id


def test_negated_angles_mirror_the_limbs():
    model, data = load()
    left = [name[2:] for name in joint_names(model) if name.startswith("l_")]
    pose(model, data, symmetric(model, dict(zip(left, np.linspace(0.1, 0.5, len(left)), strict=True))))
    for name in left:
        assert data.body(f"r_{name}_link").xipos == pytest.approx(data.body(f"l_{name}_link").xipos * [1, -1, 1])
        assert model.joint(f"r_{name}").range == pytest.approx(-model.joint(f"l_{name}").range[::-1])


def test_a_free_servo_tops_out_at_its_speed_limit():
    model, data = load(floating=True)
    data.actuator("head_pan").ctrl = 2.5
    mujoco.mj_step(model, data, RATE // 2)
    assert data.joint("head_pan").qvel[0] == pytest.approx(3.8, abs=0.06)


def test_an_arm_driven_into_the_trunk_stalls_against_it():
    model, data = load(floating=True)
    data.actuator("l_sho_roll").ctrl, data.actuator("l_el").ctrl = 0.4, -2.5
    mujoco.mj_step(model, data, 2 * RATE)
    assert touching(model, data) == {frozenset({"l_forearm", "trunk"})}
    assert data.contact.dist.min() > -0.004
    assert data.joint("l_el").qvel[0] == pytest.approx(0, abs=0.02)
    assert data.actuator("l_el").force[0] == pytest.approx(-4.1)


def test_feet_cannot_be_crossed_through_each_other():
    model, data = load(floating=True)
    pose(model, data, symmetric(model, STANCE))
    data.ctrl = symmetric(model, STANCE | {"hip_roll": 0.5})
    mujoco.mj_step(model, data, 2 * RATE)
    assert frozenset({"l_foot", "r_foot"}) in touching(model, data)
    assert data.geom("l_foot").xpos[1] - data.geom("r_foot").xpos[1] > 2 * model.geom("l_foot").size[1] - 0.004


@pytest.mark.parametrize("roll", [-0.25, 0, 0.25])
@pytest.mark.parametrize("lift", [0, 0.15, 0.3])
def test_nothing_touches_in_a_swaying_step(roll, lift):
    model, data = load()
    pose(model, data, symmetric(model, STANCE))
    for name in ("l_hip_roll", "l_ank_roll", "r_hip_roll", "r_ank_roll"):
        data.joint(name).qpos += roll
    for name, share in {"l_hip_pitch": -1, "l_knee": 2, "l_ank_pitch": 1}.items():
        data.joint(name).qpos += share * lift
    mujoco.mj_forward(model, data)
    assert not touching(model, data)


@pytest.mark.parametrize("tilt", [0, -0.8, -1.6])
def test_nothing_touches_at_zero_or_as_the_head_looks_down(tilt):
    model, data = load()
    pose(model, data, [0, tilt] + 18 * [0])
    assert not touching(model, data)


def test_it_stands_crouches_and_rises():
    model, data = load()
    pose(model, data, symmetric(model, STANCE))
    data.qpos[2] = 0.256
    for angles, height in ((STANCE, 0.253), (CROUCH, 0.142), (STANCE, 0.253)):
        move(model, data, symmetric(model, angles), seconds=1)
        mujoco.mj_step(model, data, 3 * RATE)
        assert touching(model, data) == {frozenset({"floor", foot}) for foot in ("l_foot", "r_foot")}
        assert data.qpos[2] == pytest.approx(height, abs=0.003)
        assert data.body("body_link").subtree_com[0] == pytest.approx(data.geom("l_foot").xpos[0], abs=0.01)
