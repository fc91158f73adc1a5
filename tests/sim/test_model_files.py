"""Models as vendors ship them, and what a spec can make of them."""

import mujoco
import numpy as np
import pytest
import trimesh

from rondo_assets import ROBOTS
from rondo_core.errors import RondoError
from rondo_sim.robots.files.meshes import MOST_FACES
from rondo_sim.robots.loading import RobotChoice, load_robot
from rondo_sim.robots.model_file import read_model
from rondo_sim.robots.models.drivable import at_rest, drivable
from rondo_sim.robots.models.shapes import surface
from rondo_sim.run.inspection.inertia import inertia
from rondo_sim.world.scene import actuators_of, alone
from tests.sim.carts import AXLE, cart, joint, link, visual

STILTS = """<mujoco><size njmax="50"/><option iterations="1"/>
  <default><geom type="box"/><joint axis="0 1 0" range="-80 80"/></default>
  <worldbody>{world}<body name="trunk" pos="0 0 0.3"><freejoint/><geom size="0.04 0.06 0.04" mass="2"/>
    <frame pos="0 0 0.05"><body name="head"><joint name="neck"/><geom size=".02 .02 .02" pos="0 0 .1"/></body></frame>
    <body name="b" pos="0 -0.05 -0.05"><joint name="right"/>
      <geom name="b" size=".05 .02 .1" pos="0 0 -.15" {bits}/></body>
    <body name="a" pos="0 0.05 -0.05"><joint name="left"/>
      <geom name="a" size=".05 .02 .1" pos="0 0 -.15" {bits}/></body>
  </body></worldbody>
  <actuator><motor joint="neck"/><motor joint="left" gear="4" ctrlrange="-2 2"/>
    <motor joint="right" gear="4" ctrlrange="-2 2"/></actuator>{rest}</mujoco>"""
SPEC = """name: stilts
model: stilts.xml
radius: 0.1
control_rate: 50
drive: {{kind: legs, max_speed: 1, max_side_speed: 1, max_turn_rate: 1, max_joint_speed: 8, height: 0.3, shoulders: 0.1,
        cadence: [2, 2], joints: [{{name: left, twin: right, sign: 1{joint}}}]{drive}}}"""


@pytest.fixture
def stilts(tmp_path):
    def write(world="", bits="", rest="", joint="", drive=""):
        (tmp_path / "stilts.xml").write_text(STILTS.format(world=world, bits=bits, rest=rest))
        (tmp_path / "stilts.yaml").write_text(SPEC.format(joint=joint, drive=drive))
        return load_robot(RobotChoice(name=str(tmp_path / "stilts.yaml")))

    return write


def compiled(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    data = mujoco.MjData(model := read_model(path).spec.compile())
    mujoco.mj_kinematics(model, data)
    return model, data


def mesh_sides(model, data):
    [geom] = np.flatnonzero(model.geom_type == mujoco.mjtGeom.mjGEOM_MESH)
    return np.ptp(surface(model, data, geom), axis=0)


@pytest.mark.parametrize(("joint", "torque"), [(", gain: 30, damping: 2", 30 * 0.1 - 2 * 0.5), ("", None)])
def test_a_torque_motor_becomes_a_servo_with_its_limit(stilts, joint, torque):
    data = mujoco.MjData(model := alone(stilts(joint=joint)))
    data.ctrl[:], data.qvel[6:] = 0.1, 0.5
    mujoco.mj_forward(model, data)
    assert data.qfrc_actuator[6:] == pytest.approx([torque] * 2) if torque else (data.qfrc_actuator[6:] > 0).all()
    data.ctrl[:] = 5
    mujoco.mj_forward(model, data)
    assert data.qfrc_actuator[6:] == pytest.approx([8, 8])


@pytest.mark.parametrize(("drive", "angle"), [("", 0), (", held: [{name: neck, angle: 0.5}]", 0.5)])
def test_a_joint_that_the_spec_leaves_out_is_held_and_the_feet_are_found(stilts, drive, angle):
    robot = stilts(drive=drive)
    model, data = at_rest(drivable(robot), robot)
    assert (model.njnt, model.nu, robot.legs.feet) == (3, 2, ("a", "b"))
    head = data.geom_xpos[data.geom_xpos[:, 2].argmax()]
    assert head == pytest.approx([0.1 * np.sin(angle), 0, 0.35 + 0.1 * np.cos(angle)])


@pytest.mark.parametrize("world", ['<geom name="ground" type="plane" size="0 0 1"/><body><freejoint/></body>', ""])
def test_pairs_with_a_floor_meet_ours_and_the_scene_is_left_behind(stilts, world):
    pairs = '<contact><pair geom1="ground" geom2="a"/><pair geom1="b" geom2="ground"/></contact>'
    data = mujoco.MjData(model := alone(stilts(world, 'contype="0" conaffinity="0"', pairs, ", gain: 30, damping: 1")))
    mujoco.mj_step(model, data, 100)
    assert data.qpos[2] == pytest.approx(0.3, abs=0.005)
    assert (model.nq, model.njmax, model.opt.iterations) == (9, -1, 100)


def test_another_model_with_torque_motors_gets_the_specs_gains(tmp_path):
    (tmp_path / "weak.xml").write_text((ROBOTS / "go2.xml").read_text().replace("-23.7 23.7", "-9 9"))
    robot = load_robot(RobotChoice(name="go2", mjcf=str(tmp_path / "weak.xml")))
    servo = (model := alone(robot)).actuator(actuators_of(model, ["RL_hip_joint"])[0])
    assert (servo.gainprm[0], servo.forcerange[1]) == (robot.legs.joints[3].gain, 9)


@pytest.mark.parametrize(
    ("name", "kind"), [("a.STL", "stl_ascii"), ("a.dae", "dae"), ("a b.ply", "ply"), ("a.obj", "obj")]
)
def test_a_mesh_of_any_format_keeps_its_size(tmp_path, name, kind):
    trimesh.creation.box([0.1, 0.2, 0.3]).export(tmp_path / name, kind)
    assert mesh_sides(*compiled(tmp_path / "a.urdf", cart(base=visual(name)))) == pytest.approx([0.1, 0.2, 0.3])


def test_a_dae_in_millimetres_is_scaled(tmp_path):
    text = trimesh.creation.box([100, 200, 300]).export(file_type="dae").decode()
    (tmp_path / "a.dae").write_text(text.replace("<up_axis>", '<unit meter="0.001" name="mm"/><up_axis>'))
    assert mesh_sides(*compiled(tmp_path / "a.urdf", cart(base=visual("a.dae")))) == pytest.approx([0.1, 0.2, 0.3])


def test_a_dense_mesh_is_thinned_and_keeps_its_shape(tmp_path):
    trimesh.creation.icosphere(5, 0.1).export(tmp_path / "a.stl")
    model, data = compiled(tmp_path / "a.urdf", cart(base=visual("a.stl")))
    assert MOST_FACES / 4 < model.nmeshface <= MOST_FACES
    assert mesh_sides(model, data) == pytest.approx([0.2] * 3, rel=0.01)


def test_a_package_is_found_by_its_name_in_another_repository(tmp_path):
    (package := tmp_path / "src/parts/renamed").mkdir(parents=True)
    (package / "package.xml").write_text("<package><name>shells</name></package>")
    trimesh.creation.box([0.1, 0.2, 0.3]).export(package / "a.stl")
    model, data = compiled(tmp_path / "src/cart/urdf/a.urdf", cart(base=visual("package://shells/a.stl")))
    assert mesh_sides(model, data) == pytest.approx([0.1, 0.2, 0.3])


def test_a_urdfs_own_compiler_block_and_frames_change_no_mass(tmp_path):
    bumper = '<link name="bumper_link"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>'
    fixed = joint("bumper", "base", (0.1, 0, 0), (1, 0, 0), kind="fixed") + bumper + '<link name="loose"/>'
    model, _ = compiled(tmp_path / "a.urdf", cart(AXLE, fixed, '<mujoco><compiler discardvisual="false"/></mujoco>'))
    assert model.body_mass[1:].sum() == pytest.approx(2.2)


@pytest.mark.parametrize(("mesh", "findings"), [(visual("gone.dae"), 0), ("", 1)])
def test_a_link_is_not_judged_by_what_is_left_of_it(tmp_path, mesh, findings):
    mast = link("mast_link", 0.1, '<sphere radius="0.02"/>', mesh, 2e-5)
    mast = mast.replace("<collision>", '<collision><origin xyz="0 0 0.06"/>')
    model, data = compiled(tmp_path / "a.urdf", cart(AXLE, joint("mast", "base", (0, 0, 0.03), (0, 0, 1)), mast))
    assert len([*inertia(model, data)]) == findings


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"m1" gear="0 0 1 0 0 -0.006"', '"m1" gear="0 0 0 1 0 0"', "must be one rotor's thrust"),
        ('site="m2" gear="0 0 1 0 0 0.006"/>\n    <motor name="m3" class="rotor" site="m3"',
         'site="m3" gear="0 0 1 0 0 0.006"/><motor name="m3" class="rotor" site="m2"', "rotors' spins"),
    ],
)  # fmt: skip
def test_a_drone_that_cannot_be_steered_is_refused(tmp_path, old, new, message):
    text = (ROBOTS / "crazyflie.xml").read_text()
    assert old in text
    (tmp_path / "other.xml").write_text(text.replace(old, new))
    with pytest.raises(RondoError, match=message):
        alone(load_robot(RobotChoice(name="crazyflie", mjcf=str(tmp_path / "other.xml"))))


@pytest.mark.parametrize(("source", "kept"), [('builtin="flat" width="2" height="2"', 1), ('file="gone.png"', 0)])
def test_a_texture_is_kept_unless_it_is_missing(stilts, source, kept):
    assets = f'<asset><texture name="t" type="2d" {source}/><material name="m" texture="t"/></asset>'
    assert alone(stilts(bits='material="m"', rest=assets)).ntex == kept
