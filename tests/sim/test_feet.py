import mujoco
import numpy as np
import pytest
import torch

from rondo_core.errors import RondoError
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.robots.loading import RobotChoice, load_robot
from rondo_sim.world.embodiments.crouches import crouches
from rondo_sim.world.embodiments.feet import Feet, leg_joints
from rondo_sim.world.scene import alone

ROBOTS = ["op3", "t1", "go2"]


def posed(model, legs, trunk, angles):
    data = mujoco.MjData(model)
    data.qpos[:7] = trunk
    for name, angle in zip(legs.names, angles, strict=True):
        data.joint(name).qpos = angle
    mujoco.mj_forward(model, data)
    return data


def crawler(folder, legs, driven):
    """A disc on legs of one joint each, with a tail whose range leaves out 0. Its spec names no feet."""
    leg = '<body name="leg{0}" pos="{1.real} {1.imag} 0"><joint name="j{0}" axis="0 1 0" range="-40 40" {2}/>{3}</body>'
    shin, torque = '<geom type="capsule" size="0.01" fromto="0 0 0 0 0 -0.1"/>', 'actuatorfrcrange="-2 2"'
    limbs = "".join(leg.format(at, 0.1j * np.exp(2j * np.pi * at / legs), torque, shin) for at in range(legs))
    tail = '<body pos="0 0 0.05"><joint name="tail" range="30 60"/><geom size="0.01"/></body>'
    trunk = f'<body><freejoint/><geom type="cylinder" size="0.08 0.01"/>{limbs}{tail}</body>'
    (folder / "crawler.xml").write_text(f"<mujoco><worldbody>{trunk}</worldbody></mujoco>")
    joints = ", ".join(f"{{name: j{at}, sign: 1}}" for at in range(driven))
    (spec := folder / "crawler.yaml").write_text(
        "name: crawler\nmodel: crawler.xml\nradius: 0.12\ncontrol_rate: 50\ndrive: {kind: legs, max_speed: 0.2, "
        "max_side_speed: 0.1, max_turn_rate: 1, max_joint_speed: 5, height: 0.11, shoulders: 0.02, cadence: [2, 2], "
        f"joints: [{joints}]}}\n"
    )
    return str(spec)


@pytest.mark.parametrize(("legs", "feet"), [(3, 2), (6, 4)])
def test_a_spec_that_names_no_feet_is_simulated_on_any_number_of_legs(tmp_path, legs, feet):
    scenario = Scenario.model_validate({"game": {"name": "walk"}, "robot": {"name": crawler(tmp_path, legs, legs)}})
    env = Environment(scenario, 1, 0, Compute("mujoco"))
    assert env.state.posture.feet[0, 0, :, 2].tolist() == pytest.approx([0] * feet, abs=0.004)
    assert dict(env.robot.drive.limits.held) == {"tail": pytest.approx(np.radians(30))}


def test_a_spec_that_moves_one_limb_is_refused(tmp_path):
    with pytest.raises(RondoError, match="fewer than two limbs"):
        load_robot(RobotChoice(name=crawler(tmp_path, 3, 1)))


@pytest.mark.parametrize("name", ROBOTS)
def test_feet_move_with_their_links_as_mujoco_has_them(name):
    robot, rng = load_robot(RobotChoice(name=name)), np.random.default_rng(0)
    model, legs = alone(robot), robot.legs
    turn = rng.normal(size=4)
    stance = posed(model, legs, [0, 0, legs.height, 1, 0, 0, 0], legs.pose("stance"))
    other = posed(model, legs, [1, 2, 3, *turn / np.linalg.norm(turn)], rng.uniform(*np.transpose(legs.ranges)))
    feet = Feet(model, legs, 2, torch.device("cpu"))
    before, after = feet.locate(torch.tensor(np.array([[stance.qpos, other.qpos]]), dtype=torch.float32))[0].numpy()
    assert np.abs(before[:, 2]).max() < 0.004 and np.allclose(before[:, 3], 1)
    for foot, then, now in zip(legs.feet, before, after, strict=True):
        turned = other.body(foot).xmat.reshape(3, 3) @ stance.body(foot).xmat.reshape(3, 3).T
        lowest = min(
            np.flatnonzero(model.geom_contype * (model.geom_bodyid == model.body(foot).id)),
            key=stance.geom_xpos[:, 2].item,
        )
        depth = stance.geom_xpos[lowest, 2] - then[2]
        assert np.allclose(np.add(now[:3], [0, 0, depth]), other.geom_xpos[lowest], atol=1e-4)
        assert now[3] == pytest.approx(turned[2, 2], abs=1e-4)


def test_the_legs_joints_are_told_from_the_arms_and_the_head():
    robot = load_robot(RobotChoice(name="t1"))
    found = leg_joints(alone(robot), robot.legs)
    assert found.tolist() == [
        any(part in name for part in ("Waist", "Hip", "Knee", "Ankle")) for name in robot.legs.names
    ]


@pytest.mark.parametrize("name", ["op3", "t1"])
def test_a_crouched_start_touches_the_floor_and_nothing_is_inside_anything(name):
    robot = load_robot(RobotChoice(name=name))
    model, legs = alone(robot), robot.legs
    poses = crouches(model, legs, np.random.default_rng(0), arched=0.3)
    assert poses[:, 0].min() < 0.7 * legs.height
    for pose in poses[:20]:
        gaps = posed(model, legs, [0, 0, pose[0] - 0.001, *pose[1:5]], pose[5:]).contact.dist
        assert len(gaps) and gaps.min() > -0.006
    foot = model.body(legs.feet[0]).id
    flat = posed(model, legs, [0, 0, 1, 1, 0, 0, 0], legs.pose("stance")).xquat[foot].copy()
    soles = [abs(posed(model, legs, [0, 0, *pose[:5]], pose[5:]).xquat[foot] @ flat) for pose in poses]
    leans_back = 2 * np.arctan2(poses[:, 3], poses[:, 1]) < -0.6
    assert np.mean(leans_back & (np.array(soles) > 0.99)) > 0.1  # The way up from its back leads through these.


def stepped(name, feet_of, ahead=0.5, off=0.0):
    """The pay for steps over 2 s at a pace ahead, to feet whose heights are that function of the time."""
    env = Environment(Scenario.model_validate({"game": {"name": "walk"}, "robot": {"name": name}}), 1, 0, Compute())
    posture, pace, paid = env.state.posture, torch.tensor([[ahead, 0, 0]]), []
    steps, legs = env.task._steps, env.robot.legs
    steps._pace = pace
    for step in range(1, round(2 / env.period)):
        phase = 2 * np.pi * np.interp(ahead, [0, 1], legs.cadence) * step * env.period
        posture.feet[0, 0, :, 2] = torch.tensor(feet_of(np.sin(phase))).relu() * 0.12 * legs.height
        paid.append(steps.terms(posture, pace, torch.tensor([[off]]), ~env.fresh)["steps"].item())
    return np.mean(paid)


def test_a_biped_is_paid_for_alternate_steps_and_a_quadruped_for_a_trot():
    assert stepped("op3", lambda wave: [wave, -wave]) > 0.99
    assert stepped("op3", lambda wave: [wave, wave]) < 0.5
    assert stepped("op3", lambda wave: [0.0, 0.0]) < 0.5
    assert stepped("go2", lambda wave: [wave, -wave, -wave, wave]) > 0.99
    assert stepped("go2", lambda wave: [wave, -wave, wave, -wave]) < 0.5


def test_a_foot_that_has_no_solid_is_named():
    robot = load_robot(RobotChoice(name="op3"))
    legs = robot.legs.model_copy(update={"feet": ("l_hip_yaw_link", "r_hip_yaw_link")})
    with pytest.raises(RondoError, match="l_hip_yaw_link has no solid"):
        Feet(alone(robot), legs, 1, torch.device("cpu"))


def test_told_to_stand_it_is_paid_for_standing_and_once_it_is_pushed_for_stepping():
    still, steps = lambda wave: [0.0, 0.0], lambda wave: [wave, -wave]
    assert stepped("t1", still, 0.0, off=0.05) > 0.99 and stepped("t1", steps, 0.0, off=0.05) < 0.5
    assert stepped("t1", steps, 0.0, off=0.3) > 0.99 and stepped("t1", still, 0.0, off=0.3) < 0.5
