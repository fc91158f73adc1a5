"""The shipped low-level profiles against their vendors' facts, and what is refused in a lab's own."""

import re
import zlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile
from rondo_core.profile import read_profile
from rondo_ros.config.calls import CallCodec
from rondo_ros.config.checksums import crc32_mpeg2_words
from rondo_ros.config.deployment import PROFILES, Deployment
from rondo_ros.config.motor_array import CommandCodec, MotorCommand
from rondo_ros.config.options import Options
from rondo_ros.config.simulated_motors import SimulatedMotors
from tests.deploy_ros import vendor_messages
from tests.deploy_ros.toy_humanoid import write_toy_humanoid
from tests.deploy_ros.vendor_facts import ORDERS, motor_states, unitree_crc

vendor_messages.install_stand_ins()
DATA = Path(__file__).parents[3] / "shared" / "data"


def hardware(policy, tmp_path=None, *changes):
    """With pairs of texts replaced in its robot's shipped profile."""
    profile = ""
    if changes:
        text = (PROFILES / f"{policy.stem}.yaml").read_text()
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert old in text
            text = text.replace(old, new, 1)
        (profile := tmp_path / "own.yaml").write_text(text)
    return Deployment(Options(policy=str(policy), profile=str(profile))).hardware("blue1")


@pytest.mark.parametrize("robot", ORDERS)
def test_each_joint_is_read_from_its_vendors_place(walkers, robot):
    own = hardware(walkers[robot])
    state = own.motors.angles.write(np.zeros(len(ORDERS[robot])), CommandCodec(own.motors).state_kind())
    for place, motor in enumerate(motor_states(state)):
        motor.q, motor.dq = float(place), -float(place)
    imu = state.imu_state
    gyro, force = (imu.gyro, imu.acc) if robot == "t1" else (imu.gyroscope, imu.accelerometer)
    gyro[:], force[:] = (1, 2, 3), (4, 5, 6)
    places = [ORDERS[robot].index(joint) for joint in own.spec.outputs[0].columns]
    assert places != sorted(places)
    read = {name: fields.read(state).round(6).tolist() for name, fields in own.readings.items()}
    expected = {"gyro": [1, 2, 3], "accelerometer": [4, 5, 6], "joint_velocities": [-place for place in places]}
    assert read == expected | {"joint_angles": places}


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the vendors' models in ../shared/data")
@pytest.mark.parametrize("robot", ["t1", "go2"])
def test_the_joints_are_those_of_the_vendors_model(robot):
    joints = ElementTree.parse(max((DATA / robot).glob("*.urdf"), key=lambda path: path.stat().st_size)).findall(
        "joint"
    )
    turning = {joint.get("name") for joint in joints if joint.get("type") == "revolute"}
    assert set(read_profile(PROFILES / f"{robot}.yaml").motors.names) == turning


@pytest.mark.parametrize(("robot", "crc"), [("g1", 0xE61896D2), ("go2", 0x382BDFEB)])
def test_the_checksum_is_unitrees(walkers, robot, crc):
    """`crc` is what Unitree's own `get_crc` gives for the stop, on the G1 with a `mode_machine` of 5."""
    own = hardware(walkers[robot])
    codec = CommandCodec(own.motors)
    echoed = codec.echoed(SimulatedMotors(own).marked(codec.state_kind()))
    assert codec.write(own.motors.stop, echoed).crc == crc
    message = codec.write(MotorCommand(*np.random.default_rng(0).uniform(0, 90, (3, len(ORDERS[robot])))), echoed)
    assert message.crc == unitree_crc(message)


def test_the_crc_of_words_has_the_stm32s_known_value():
    assert crc32_mpeg2_words((0x12345678).to_bytes(4, "little")) == 0xDF8A8A2B


def test_another_vendor_needs_no_code(walkers, tmp_path, monkeypatch):
    """Its arrays are of numbers, its state has another order, its knee another sign, and its checksum is zlib's."""
    layouts = {
        "Command": "uint8 enable; float32[12] angles kp kd; uint32 sum",
        "State": "float32[12] angles speeds; float32[3] gyro force",
    }
    monkeypatch.setitem(vendor_messages.LAYOUTS, "acme_msgs", layouts)
    vendor_messages.install_stand_ins()
    order = ORDERS["go2"]
    state = "topic: state, type: acme_msgs/msg/State, rate: 200"
    axes = {
        name: ", ".join(f"'{name}[{at}]': {{{axis}: 1}}" for at, axis in enumerate("xyz")) for name in ("gyro", "force")
    }
    (profile := tmp_path / "acme.yaml").write_text(f"""
robot: go2
command:
  topic: command
  type: acme_msgs/msg/Command
  joints: angles[]
  fields: {{"angles[2]": {{{order[2]}: -1}}}}
motors:
  joints: [{", ".join(f"{{name: {name}, stiffness: 30, damping: 1}}" for name in order)}]
  stiffness: kp[]
  damping: kd[]
  stop_damping: 2
  fixed: {{enable: 1}}
  checksum: {{field: sum, algorithm: crc32}}
readings:
  joint_angles: {{{state}, joints: "angles[]", order: {order[::-1]}}}
  joint_velocities: {{{state}, joints: "speeds[]"}}
  gyro: {{{state}, fields: {{{axes["gyro"]}}}}}
  accelerometer: {{{state}, fields: {{{axes["force"]}}}}}
twist: {{topic: cmd_vel, type: geometry_msgs/msg/Twist, fields: {{linear.x: {{linear_x: 1}}, linear.y: {{linear_y: 1}},
  angular.z: {{angular_z: 1}}}}}}
""")
    motors = Deployment(Options(policy=str(walkers["go2"]), profile=str(profile))).hardware("blue1").motors
    codec, values = CommandCodec(motors), np.arange(36, dtype="<f4").reshape(3, 12)
    message = codec.write(MotorCommand(*values), {})
    values[0, 2] *= -1
    assert message.sum == zlib.crc32(b"\1\0\0\0" + values.tobytes())
    (reported := codec.state_kind()).angles[:] = range(12)
    assert motors.angles.read(reported) == pytest.approx(np.arange(12)[::-1])


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("name: left_knee_joint", "name: left_kne", "motors.joints lacks 'left_knee_joint'"),
        ("name: left_knee_joint", "name: right_knee_joint", "has 'right_knee_joint' twice"),
        ("joints: motor_cmd[].q", "joints: position", "with 'motors', command needs 'joints' with a path"),
        ("joints: motor_cmd[].q", "joints: motor_cmd.q", "should be position, velocity, effort, or a path"),
        (
            "motor_cmd[].kp",
            "motor_cmd[].Kp",
            r"motors.stiffness: unitree_hg/msg/LowCmd has no float 'motor_cmd\[0\].Kp'",
        ),
        ("motor_cmd[].kd", "motor_cmd[].mode", "motors.damping: .* has no float"),
        ("mode_pr: 0", "mode_pr: 0.5", "motors.fixed: .* has no float 'mode_pr'"),
        (
            "mode_machine: mode_machine",
            "mode_machine: machine",
            "motors.echo: unitree_hg/msg/LowState has no 'machine'",
        ),
        ("field: crc", "field: mode_pr", "has no uint32 'mode_pr'"),
        ("wireless_remote[2]", "wireless_remote[40]", "motors.stop_button: .* has no int"),
        ("stop_damping: 8", "stop_damping: 0", "stop_damping: should be greater than 0"),
        ("header.identity.api_id: 1003", "api_id: 1003", "unitree_api/msg/Request has no int 'api_id'"),
        ("header.status.code: 0", "header.status: 0", "its answer has no int 'header.status'"),
        ("data.name", "body.name", "its answer has no 'body.name'"),
        ("- topic: /api", "- service: /api", "type should be a service type"),
        ("type: unitree_hg/msg/LowCmd", "type: unitree_hh/msg/LowCmd", "is its workspace sourced"),
    ],
)
def test_a_slip_in_a_profile_is_named(walkers, tmp_path, old, new, complaint):
    with pytest.raises(RondoError, match=complaint):
        SimulatedMotors(hardware(walkers["g1"], tmp_path, old, new))


def test_a_policy_without_gains_is_refused(tmp_path):
    policy = write_toy_humanoid(tmp_path / "t1.onnx", "getup")
    assert PolicyFile(policy).spec.limits.gains is None
    with pytest.raises(RondoError, match=r"sends gains to the motors, and .* has none"):
        hardware(policy, tmp_path, "robot: t1", "robot: op3")


def test_an_answer_is_held_against_what_is_expected():
    check = CallCodec(read_profile(PROFILES / "g1.yaml").motors.take[-1])
    answer = check.answer_kind()
    for data, refusal in [
        ('{"form":"0","name":""}', "None"),
        ('{"name":"ai"}', "data.name = 'ai'"),
        ("", "has no name"),
    ]:
        answer.data = data
        assert re.search(refusal, str(check.refusal(answer)))
    answer.header.status.code = 7002
    assert "code = 7002, not 0" in check.refusal(answer)


def test_a_roster_moves_the_calls_into_the_robots_namespace_too():
    [_, release, _] = read_profile(PROFILES / "go2.yaml").namespaced().motors.take
    assert (release.name, release.reply.topic) == ("api/motion_switcher/request", "api/motion_switcher/response")
