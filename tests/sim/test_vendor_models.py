"""The shipped T1 and Go2, against their vendors' files."""

from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest

from rondo_sim.robots.loading import RobotChoice, load_robot
from rondo_sim.world.scene import JERSEY, actuators_of, alone

DATA = Path(__file__).parents[3] / "shared/data"
URDFS = {"t1": DATA / "t1/T1_serial.urdf", "go2": DATA / "go2/go2.urdf"}


@pytest.fixture(scope="module", params=URDFS)
def robot(request):
    return load_robot(RobotChoice(name=request.param))


@pytest.fixture(scope="module")
def vendor(robot):
    """As MuJoCo alone reads it."""
    if not URDFS[robot.name].exists():
        pytest.skip(f"needs ../shared/data/{robot.name}")
    urdf = ElementTree.parse(URDFS[robot.name]).getroot()
    for link in urdf.iter("link"):
        for visual in link.findall("visual"):
            link.remove(visual)
    ElementTree.SubElement(
        ElementTree.SubElement(urdf, "mujoco"), "compiler", fusestatic="false", inertiafromgeom="false"
    )
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(urdf, "unicode"))
    spec.worldbody.bodies[0].add_freejoint()
    return spec.compile()


def posed(model, angles, height=1.0):
    data = mujoco.MjData(model)
    data.qpos[:3] = 0, 0, height
    for name, angle in angles.items():
        data.joint(name).qpos = angle
    mujoco.mj_forward(model, data)
    return data


def test_joints_have_the_vendors_order_ranges_and_torques(robot, vendor):
    model = alone(robot)
    assert [model.joint(at).name for at in range(1, model.njnt)] == [
        vendor.joint(at).name for at in range(1, vendor.njnt)
    ]
    assert sorted(robot.drive.names) == sorted(model.joint(at).name for at in range(1, model.njnt))
    assert model.jnt_range[1:] == pytest.approx(vendor.jnt_range[1:])
    theirs = [vendor.joint(name).id for name in robot.drive.names]
    assert model.actuator_forcerange[actuators_of(model, robot.drive.names)] == pytest.approx(
        vendor.jnt_actfrcrange[theirs]
    )
    assert np.array(robot.legs.ranges) == pytest.approx(vendor.jnt_range[theirs])


@pytest.mark.parametrize("seed", range(2))
def test_links_move_and_weigh_as_the_vendors_do(robot, vendor, seed):
    model, rng = alone(robot), np.random.default_rng(seed)
    model.dof_armature[:] = 0
    angles = {name: rng.uniform(*ends) for name, ends in zip(robot.drive.names, robot.legs.ranges, strict=True)}
    data, theirs = posed(model, angles), posed(vendor, angles)
    for field in ("xanchor", "xaxis"):
        assert getattr(data, field) == pytest.approx(getattr(theirs, field), abs=1e-5), field
    for body in range(1, model.nbody):
        name = model.body(body).name
        assert data.body(name).subtree_com == pytest.approx(theirs.body(name).subtree_com, abs=1e-4), name
    for push in np.eye(model.nv):
        ours, wanted = np.empty((2, model.nv))
        mujoco.mj_mulM(model, data, ours, push)
        mujoco.mj_mulM(vendor, theirs, wanted, push)
        assert ours == pytest.approx(wanted, abs=0.002 * abs(wanted).max())


def test_the_feet_are_the_vendors(robot, vendor):
    model = alone(robot)
    data, theirs = posed(model, robot.drive.stance), posed(vendor, robot.drive.stance)
    feet = [
        np.argsort(each.geom_xpos[:, 2] + 9 * (of.geom_contype == 0)) for of, each in ((model, data), (vendor, theirs))
    ]
    ours, wanted = (
        sorted(
            np.round([*each.geom_xpos[geom], *of.geom_size[geom]], 4).tolist() for geom in order[: len(robot.legs.feet)]
        )
        for of, each, order in zip((model, vendor), (data, theirs), feet, strict=True)
    )
    assert np.array(ours) == pytest.approx(np.array(wanted), abs=2e-4)


def test_each_servo_has_the_specs_gains(robot):
    model, legs = alone(robot), robot.legs
    data = posed(model, robot.drive.stance)
    data.ctrl[actuators := actuators_of(model, legs.names)] = legs.pose("stance") + 0.1
    data.qvel[6:] = 0.5
    mujoco.mj_forward(model, data)
    wanted = 0.1 * np.array(legs.gains.stiffness) - 0.5 * np.array(legs.gains.damping)
    assert data.actuator_force[actuators] == pytest.approx(wanted)
    assert model.nu == len(legs.names) and model.geom(JERSEY).bodyid == 1


def test_in_the_stance_only_the_feet_touch_and_the_limbs_mirror(robot):
    model, legs = alone(robot), robot.legs
    data = posed(model, robot.drive.stance, legs.height - 0.003)
    assert {model.body(body).name for body in model.geom_bodyid[data.contact.geom].flat} == {"world", *legs.feet}
    assert data.contact.dist.min() > -0.006
    moved = {}
    for at, joint in enumerate(joint for joint in legs.joints if joint.twin):
        moved |= {joint.name: 0.1 + at / 20, joint.twin: joint.sign * (0.1 + at / 20)}
    data = posed(model, moved)
    for joint in (joint for joint in legs.joints if joint.twin):
        left, right = (data.xmat[model.joint(name).bodyid[0]] for name in (joint.name, joint.twin))
        assert left * [1, -1, 1, -1, 1, -1, 1, -1, 1] == pytest.approx(right)
