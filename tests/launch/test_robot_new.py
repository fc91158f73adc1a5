"""`rondo robot new`. A spec that it writes has passed `rondo check` if it exits with 0."""

import json
import re
from pathlib import Path

import mujoco
import numpy as np
import pytest

from rondo_assets import ROBOTS
from rondo_sim.robots.loading import RobotChoice, load_robot
from rondo_sim.robots.models.drivable import at_rest, drivable
from rondo_sim.world.scene import actuators_of, alone
from tests.sim.carts import AXLE, CASTERS, FOUR, cart, casters, joint, link, wheel

DATA = Path(__file__).parents[3] / "shared/data"


@pytest.fixture
def new(rondo, tmp_path):
    """From a model, or the text of one, to its robot and what was guessed."""

    def run(model, *flags, suffix=".urdf"):
        if isinstance(model, str):
            (tmp_path / f"a model{suffix}").write_text(model)
            model = tmp_path / f"a model{suffix}"
        code, out, said = rondo("robot", "new", model, "-o", tmp_path / "my specs/mine.yaml", "--json", *flags)
        assert code == 0, out + said
        return load_robot(RobotChoice(name=json.loads(out)["spec"])), " ".join(json.loads(out)["guesses"])

    return run


def mirror(legs):
    return {joint.name: (joint.twin, joint.sign) for joint in legs.joints}


def holding(robot, seconds):
    data, legs = mujoco.MjData(model := alone(robot)), robot.legs
    data.qpos[2] = legs.height
    data.qpos[[model.joint(name).qposadr[0] for name in legs.names]] = legs.pose("stance")
    data.ctrl[actuators_of(model, legs.names)] = legs.pose("stance")
    mujoco.mj_step(model, data, round(seconds / robot.timestep))
    return model, data


@pytest.mark.parametrize(
    ("name", "path"),
    [("op3", ROBOTS / "op3.xml"), ("go2", ROBOTS / "go2.xml"), ("t1", DATA / "t1/T1_serial.xml"),
     ("t1", DATA / "t1/T1_serial.urdf"), ("go2", DATA / "go2/go2.urdf"), ("op3", DATA / "op3/op3.xml")],
)  # fmt: skip
def test_legs_get_the_mirror_of_the_shipped_spec_and_a_stance_that_stands(new, name, path):
    if not path.exists():
        pytest.skip("needs ../shared/data")
    (robot, _), shipped = new(path), load_robot(RobotChoice(name=name)).legs
    assert (mirror(robot.legs), robot.legs.feet) == (mirror(shipped), shipped.feet)
    assert robot.legs.height == pytest.approx(shipped.height, rel=0.07)
    knee = next(at for at, each in enumerate(robot.legs.names) if re.search("[Kk]nee|calf", each))
    assert 0.5 < robot.legs.pose("stance")[knee] / shipped.stance[robot.legs.names[knee]] < 1.5
    model, data = holding(robot, 6)
    assert data.qpos[2] > 0.9 * robot.legs.height and data.xmat[1, 8] > 0.98
    assert {model.body(body).name for body in model.geom_bodyid[data.contact.geom].flat} == {"world", *shipped.feet}


def test_arms_are_held_as_they_hang_and_legs_that_met_only_the_floor_meet_each_other(new):
    text = (ROBOTS / "t1.xml").read_text().replace('contype="3" conaffinity="2"', 'contype="1" conaffinity="0"')
    robot, _ = new(text, "--hold", "*Shoulder*", "--hold", "Left_Elbow*", "--hold", "Head_pitch=0.3", suffix=".xml")
    held = {joint.name: joint.angle for joint in robot.legs.held}
    assert len(robot.legs.names) == 14 and held["Head_pitch"] == 0.3
    assert held["Right_Shoulder_Roll"] == -held["Left_Shoulder_Roll"] == pytest.approx(1.35, abs=0.15)
    model, data = at_rest(drivable(robot), robot)
    data.joint("Left_Hip_Roll").qpos, data.joint("Right_Hip_Roll").qpos = -0.15, 0.15
    mujoco.mj_forward(model, data)
    assert set(robot.legs.feet) in [
        {model.body(body).name for body in model.geom_bodyid[pair]} for pair in data.contact.geom
    ]


def test_a_cart_that_faces_y_with_its_origin_off_its_axle_is_turned_and_moved(new):
    wheels = wheel("left", -0.1, 0.03, np.pi) + wheel("right", 0.1, 0.03, np.pi)
    robot, guessed = new(cart(wheels, base=casters((0, -0.06), (0, 0.07))))
    _, data = at_rest(drivable(robot), robot)
    assert data.joint("left").xanchor == pytest.approx([0, 0.1, 0.05], abs=1e-4)
    assert (robot.drive.left_joint, robot.drive.wheel_separation, robot.drive.max_speed) == ("left", 0.2, 0.5)
    assert "origin is moved" in guessed


def test_skid_steer_turns_on_the_spot_and_two_of_its_wheels_alone_are_found(new, rondo):
    robot, _ = new(cart(FOUR))
    assert robot.drive.other_axles == (("rear_left", "rear_right"),)
    assert robot.drive.wheel_separation == pytest.approx((0.2**2 + 0.16**2) / 0.2)
    data = mujoco.MjData(model := alone(robot))
    data.ctrl[:] = robot.drive.controls(np.array([0, 1.5]))
    mujoco.mj_step(model, data, 150)
    assert data.qvel[5] == pytest.approx(1.5, rel=0.03) and np.hypot(*data.qpos[:2]) < 0.01
    robot.spec.write_text(re.sub(r"  other_axles.*\n", "", robot.spec.read_text()))
    assert "rear_left, rear_right are undriven" in rondo("check", robot.spec)[1]


def test_omni_wheels_are_told_by_their_axles_their_rollers_or_a_word(new):
    bearings = np.radians([60, 180, 300])
    kiwi = "".join(wheel(f"w{at}", 0.14 * np.cos(way), 0.14 * np.sin(way), way) for at, way in enumerate(bearings))
    assert [each.rollers for each in new(cart(kiwi))[0].drive.wheels] == [0, 0, 0]
    # A wheel's own x is down, and its y is backwards, so these rollers are at the bottom.
    usual = {"front_left": -1, "front_right": 1, "rear_left": 1, "rear_right": -1}
    rollers = "".join(
        joint(f"{name}_roller", f"{name}_link", (0.04, 0, 0), (0, -1, sign))
        + link(f"{name}_roller_link", 0.01, '<sphere radius="0.01"/>', inertia=4e-7)
        for name, sign in usual.items()
    )
    for model in (cart(FOUR, rollers), cart(FOUR).replace('"cart"', '"Mecanum cart"')):
        found = {each.joint: each.rollers for each in new(model)[0].drive.wheels}
        assert found == pytest.approx({name: sign * np.pi / 4 for name, sign in usual.items()}, abs=1e-3)


def test_a_drone_with_propellers_and_no_motors_gets_rotors(new):
    places = [(0.1, 0.1), (0.1, -0.1), (-0.1, 0.1), (-0.1, -0.1)]
    parts = [joint(f"prop{at}", "base", (*place, 0.04), (0, 0, 1)) for at, place in enumerate(places)]
    parts += [link(f"prop{at}_link", 0.01, '<cylinder radius="0.05" length="0.004"/>') for at in range(4)]
    rotors = new(cart(*parts))[0].drive.rotors
    assert sorted(rotor.position[:2] for rotor in rotors) == sorted(places)
    assert len({np.sign(rotor.torque * rotor.position[0] * rotor.position[1]) for rotor in rotors}) == 1


def test_xacro_is_expanded_with_its_arguments_and_without_absent_accessories(new, tmp_path):
    (package := tmp_path / "src/wheels").mkdir(parents=True)
    (package / "package.xml").write_text("<package><name>lab_wheels</name></package>")
    head = '<robot name="cart" xmlns:xacro="http://ros.org/wiki/xacro">'
    axle = wheel("left", 0, "${track / 2}") + wheel("right", 0, "${-track / 2}")
    (package / "axle.xacro").write_text(f'{head}<xacro:macro name="axle" params="track">{axle}</xacro:macro></robot>')
    macros = (
        '<xacro:include filename="$(find lab_wheels)/axle.xacro"/><xacro:axle track="$(arg track)"/>'
        '<xacro:include filename="$(find no_such_lidar)/lidar.xacro"/><xacro:lidar parent="base"/>'
    )
    text = cart(macros, base=CASTERS).replace('<robot name="cart">', head)
    robot, guessed = new(text, "--arg", "track:=0.24", suffix=".urdf.xacro")
    assert robot.drive.wheel_separation == 0.24 and robot.model.name == "mine.urdf"
    assert "no_such_lidar is not here, so lidar is left out" in guessed


def test_a_spec_is_replaced_only_until_it_is_edited(new, rondo, tmp_path):
    new(cart(AXLE, base=CASTERS))
    spec = new(cart(AXLE, base=CASTERS), "--name", "other")[0].spec
    spec.write_text(edited := spec.read_text().replace("max_speed: 0.5", "max_speed: 0.4"))
    code, _, said = rondo("robot", "new", tmp_path / "a model.urdf", "-o", spec)
    assert (code, spec.read_text()) == (2, edited) and "would be overwritten" in said


GRIPPER = "".join(
    joint(name, "base", (0, y, 0.2), (1, 0, 0), kind="revolute", limit='effort="1" lower="-1" upper="1"')
    + link(f"{name}_link", 0.1, '<box size="0.02 0.02 0.1"/>')
    for name, y in (("left", 0.03), ("right", -0.03))
)
STEERED = joint("steer", "base", (0.15, 0, 0), (0, 0, 1)) + link("steer_link", 0.1, '<sphere radius="0.01"/>')
STEERED += wheel("front", 0, 0).replace('parent link="base"', 'parent link="steer_link"')


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (cart(), (), "no wheels, no rotors, and neither two feet nor four"),
        (cart(GRIPPER), (), "neither two feet nor four"),
        (cart(AXLE, STEERED), (), "'steer' steers a wheel"),
        (cart(AXLE), ("--hold", "lefty"), "no joint 'lefty'; did you mean 'left'"),
        (cart(AXLE), ("--drive", "drone"), "it has 0 rotors"),
        (cart(AXLE)[:-3], (), "cannot load.*line 1"),
        ("<sdf/>", (), "begins with <sdf>"),
        (cart(AXLE).replace("0.05", "$(arg radius) ${1}"), (), "give it with --arg"),
    ],
    ids=range(8),
)
def test_what_cannot_be_guessed_is_named_and_nothing_is_written(rondo, tmp_path, text, flags, message):
    (tmp_path / "a.urdf").write_text(text)
    code, out, said = rondo("robot", "new", tmp_path / "a.urdf", "-o", tmp_path / "out/a.yaml", *flags)
    assert (code, out) == (2, "") and re.search(message, said), said
    assert not [*tmp_path.glob("out/*")]
