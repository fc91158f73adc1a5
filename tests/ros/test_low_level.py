"""A T1, a G1 and a Go2 through the nodes, in their vendors' message types, against the simulator node."""

import importlib
import signal
from itertools import groupby

import pytest
from geometry_msgs.msg import PoseStamped, Twist, Vector3
from mcap.reader import make_reader
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import deserialize_message
from unitree_hg.msg import LowCmd

from rondo_core.policy_file import PolicyFile
from rondo_replay.analysis.verification import verify
from rondo_replay.match.match import load_match
from tests.deploy_ros.toy_walker import ELBOW, GAINS, write_toy_walker
from tests.deploy_ros.vendor_facts import ORDERS, PACKAGES, TOPICS, motor_states, unitree_crc
from tests.ros.console import wait_for
from tests.ros.g1_driver import G1Driver

TURN = 0.08
"""The twist's x, by which the policy turns its first joint, in radians."""
PROBES = {"t1": "Head_pitch", "g1": "left_hip_yaw_joint", "go2": "FR_hip_joint"}
"""A joint near zero in the stance, which can still turn when the robot has sunk."""


class Bystander:
    """It sees what goes over the vendor's topics, and can command the robot as any other program could."""

    def __init__(self, node, robot):
        self._robot, self._types = robot, importlib.import_module(f"{PACKAGES[robot]}.msg")
        self.heard, self._states, self.heights = [], [], []
        command, state = TOPICS[robot]
        node.create_subscription(self._types.LowCmd, command, self.heard.append, 100, raw=True)
        node.create_subscription(self._types.LowState, state, self._states.append, qos_profile_sensor_data, raw=True)
        node.create_subscription(PoseStamped, "/vrpn_mocap/blue1/pose", self._on_pose, qos_profile_sensor_data)
        self._publisher = node.create_publisher(self._types.LowCmd, command, 10)
        wait_for(lambda: self._states and self.heights and self._publisher.get_subscription_count() > 2, "the robot")

    @property
    def state(self):
        return deserialize_message(self._states[-1], self._types.LowState)

    def command(self, index=-1):
        return deserialize_message(self.heard[index], self._types.LowCmd)

    def angle(self, joint):
        return motor_states(self.state)[ORDERS[self._robot].index(joint)].q

    def turn(self, joint, angle, corrupt=False):
        """Make one joint stiff and damp the rest. Returns how far that joint then is from the angle."""
        command = self._types.LowCmd()
        if self._robot == "t1":
            command.cmd_type, command.motor_cmd = 1, [self._types.MotorCmd() for _ in ORDERS["t1"]]
        elif self._robot == "g1":
            command.mode_machine = self.state.mode_machine
        else:
            command.head, command.level_flag = [0xFE, 0xEF], 0xFF
        for name, motor in zip(ORDERS[self._robot], command.motor_cmd, strict=False):
            motor.mode, motor.q, motor.kp, motor.kd = int(self._robot != "t1"), angle, 90.0 * (name == joint), 2.0
        if self._robot != "t1":
            command.crc = unitree_crc(command) ^ corrupt
        self._publisher.publish(command)
        seen = len(self.heights)
        wait_for(lambda: len(self.heights) > seen + 15, "the simulator to go on")
        return abs(self.angle(joint) - angle)

    def _on_pose(self, message):
        self.heights.append(message.pose.position.z)


@pytest.mark.parametrize(("robot", "stop"), [("t1", "kill"), ("g1", "estop"), ("go2", "interrupt")])
def test_it_takes_control_stands_on_its_gains_and_is_damped(console, nodes, tmp_path, robot, stop):
    policy = PolicyFile(write_toy_walker(tmp_path, robot))
    roster = f"policy: {robot}.onnx\nblue: [blue1]\nguard: {{timeout: 2, state_timeout: 2, ramp_speed: 2}}\n"
    (tmp_path / "world.yaml").write_text(roster)
    (tmp_path / "lab.yaml").write_text(f"{roster}referee: false\n")
    (own := tmp_path / "simulator").mkdir()
    nodes.folder = own
    nodes.launch("sim", only=["simulator"], roster=tmp_path / "world.yaml", use_sim_time=True)
    nodes.folder = tmp_path
    nodes.launch("robot", roster=tmp_path / "lab.yaml", namespace="blue1", use_sim_time=True)
    joystick = console.node.create_publisher(Twist, "/blue1/cmd_vel", 10)
    console.node.create_timer(0.1, lambda: joystick.publish(Twist(linear=Vector3(x=TURN))))
    bystander, order, probe = Bystander(console.node, robot), ORDERS[robot], PROBES[robot]
    standing = bystander.heights[-1]

    assert bystander.turn(probe, 0.5) > 0.4  # Control has not been taken.
    assert len(bystander.heard) == 1
    console.arm()
    console.status("/blue1/policy", "driving")
    stance = dict(zip(policy.spec.outputs[0].columns, policy.spec.limits.poses.stance, strict=True))
    first = next(iter(stance))
    wait_for(lambda: bystander.command().motor_cmd[order.index(first)].q > stance[first] + TURN / 2, "the twist")
    wait_for(lambda: bystander.angle(first) > stance[first] + TURN / 2, "the joint to follow")
    seen = len(bystander.heights)
    wait_for(lambda: len(bystander.heights) > seen + 15, "some play")

    sent = bystander.command()
    for joint, angle in stance.items():
        motor = sent.motor_cmd[order.index(joint)]
        assert (motor.kp, motor.kd) == GAINS[robot]
        assert motor.q == pytest.approx(angle + TURN * (joint == first), abs=0.003)
    if robot == "t1":
        assert (sent.cmd_type, len(sent.motor_cmd)) == (1, 23)
    else:
        assert sent.crc == unitree_crc(sent)
    if robot == "g1":
        elbow = sent.motor_cmd[18]
        assert (elbow.q, elbow.kp, sent.mode_machine) == (pytest.approx(ELBOW), 50, 5)
    assert max(len(list(repeats)) for _, repeats in groupby(bystander.heard[:])) >= 4  # The holding loop.
    assert bystander.heights[-1] > 0.9 * standing

    if stop == "estop":
        console.call("/blue1/estop")
    else:
        nodes["/blue1/policy"].send_signal(signal.SIGKILL if stop == "kill" else signal.SIGINT)
    wait_for(lambda: bystander.heights[-1] < 0.5 * standing, "the robot to sink")
    for name in ("/blue1/policy", "/blue1/watchdog"):
        nodes[name].send_signal(signal.SIGINT)
    ends = [nodes[name].wait(20) for name in ("/blue1/policy", "/blue1/watchdog")]
    assert ends == [-signal.SIGKILL * (stop == "kill"), 0]
    last = bystander.command().motor_cmd[: len(order)]
    assert {(motor.kp, motor.kd, motor.tau) for motor in last} == {(0, 3 if robot == "t1" else 8, 0)}

    away = 0.4 if bystander.angle(probe) < 0 else -0.3
    if robot == "t1":
        assert bystander.turn(probe, away) > 0.2  # The watchdog has released it.
    else:
        assert bystander.turn(probe, away, corrupt=True) > 0.2
        wait_for(lambda: "has a wrong checksum" in nodes["/simulator"].output, "the simulator to complain")
        wait_for(lambda: bystander.turn(probe, away) < 0.2, "a sound command to be obeyed")

    if stop != "kill":
        (log,) = tmp_path.glob("logs/*.mcap")
        verification = verify(match := load_match([log]), policy)
        assert (verification.passed, verification.steps_skipped) == (True, 0)
        assert match.decisions["blue1"].shapes("joint_velocities") == {(len(stance),)}
        with log.open("rb") as file:  # `ros2 bag play` would publish nothing that a robot listens to.
            assert all(
                each.topic.startswith("/rondo_log/") for each in make_reader(file).get_summary().channels.values()
            )


def test_a_g1_is_given_back_to_its_own_controller_and_damped_by_either_node(console, nodes, tmp_path):
    write_toy_walker(tmp_path, "g1")
    roster = tmp_path / "lab.yaml"
    roster.write_text("policy: g1.onnx\nblue: [blue1]\nreferee: false\nguard: {state_timeout: 0.5, ramp_speed: 3}\n")
    driver, policy = G1Driver(console.node), "/blue1/policy"
    nodes.launch("robot", roster=roster, namespace="blue1")

    def play():
        since = len(console.statuses[policy])
        console.arm()
        console.status(policy, "driving", since)
        wait_for(lambda: driver.gains == {GAINS["g1"]}, "the policy's gains")

    play()
    driver.controller = "ai"
    console.status(policy, "disarmed: an operator published on /lowcmd")
    seen = len(driver.heard)
    wait_for(lambda: len(driver.heard) > seen + 140, "its own controller's commands")
    assert {deserialize_message(data, LowCmd).motor_cmd[0].kp for data in driver.heard[seen + 10 :]} == {7}

    driver.controller = ""
    wait_for(lambda: driver.gains == {(0, 8)}, "damping, once nobody commands it")
    stop = driver.heard[-1]
    play()
    driver.commands.publish(stop)  # As a watchdog would: the very bytes that the node itself has sent.
    console.status(policy, "disarmed: a watchdog or an operator damped it on /lowcmd")
    play()
    driver.silent = True  # The watchdog has to echo a state that no longer comes.
    nodes[policy].send_signal(signal.SIGSTOP)
    wait_for(lambda: driver.gains == {(0, 8)}, "the watchdog's damping")
    since, driver.silent = len(console.statuses[policy]), False
    nodes[policy].send_signal(signal.SIGCONT)
    console.status(policy, "disarmed", since)
    nodes.end()
    assert driver.gains == {(0, 8)} and {process.returncode for process in nodes.values()} == {0}
