"""A TurtleBot3's driver and motion capture, as their vendors have them, with a switch for each fault.

It shares no code with Rondo's profiles or its simulator node, and blue1 follows its commands, with no inertia.
Nothing else moves unless a test moves it.
"""

import cmath
import math
import random
import time
from collections.abc import Callable
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState

from tests.ros.console import wait_for

RELIABLE = 10
HALF_TRACK = 0.08
PLACES = {"blue1": (-1.0, 0.0), "blue2": (0.0, -1.0), "red1": (1.0, 0.5), "obstacle1": (-0.5, 1.0)}


class Floor:
    def __init__(
        self,
        node: Node,
        command_type: Any = TwistStamped,
        joint_qos: Any = RELIABLE,
        clock: bool = False,
        places: dict[str, tuple[float, float]] = PLACES,
        mocap_rate: float = 20,
    ) -> None:
        self.places = places
        self.yaw, self._odometry, self._moved = 0.0, 0.25 + 0j, time.monotonic()
        self._noise = random.Random(0)
        self.wheels = {"blue1/wheel_left_joint": 0.0, "blue1/wheel_right_joint": 0.0}
        """Rim speeds in m/s, in the order sent. They follow the commands, unless a test puts its own in their place."""
        self._rims = self.wheels
        self.silent: set[str] = set()
        """Bodies, `joints`, `imu`, `odom` or `clock`."""
        self.clock_offset = 0.0
        self.stamp_offsets: dict[str, float] = {}
        self.joint_stride = 1
        self.old_news = False
        """Follow each message with an older one, of a robot that spins far outside the arena."""
        self.commands: list[tuple[float, float, float]] = []
        """When DDS received each; its speed; its turn rate."""
        self.joints_sent: list[float] = []
        self._ticks = 0
        self._mocap = {
            name: node.create_publisher(PoseStamped, f"/vrpn_mocap/{name}/pose", qos_profile_sensor_data)
            for name in places
        }
        self._joints = node.create_publisher(JointState, "/blue1/joint_states", joint_qos)
        self._odom = node.create_publisher(Odometry, "/blue1/odom", RELIABLE)
        self._imu = node.create_publisher(Imu, "/blue1/imu", RELIABLE)
        self._clock = node.create_publisher(Clock, "/clock", 1) if clock else None
        node.create_subscription(command_type, "/blue1/cmd_vel", self._on_command, RELIABLE)
        node.create_timer(0.05, self._tick)
        node.create_timer(1 / mocap_rate, self._capture)

    @property
    def places(self) -> dict[str, tuple[float, float]]:
        return self._places

    @places.setter
    def places(self, places: dict[str, tuple[float, float]]) -> None:
        self._places = dict(places)

    def send_pose(self, name: str, x: float, y: float, offset: float = 0.0) -> None:
        message = PoseStamped()
        message.header.stamp = self._stamp(offset)
        message.pose.position.x, message.pose.position.y = x, y
        if name == "blue1":
            self._face(message.pose.orientation)
        self._mocap[name].publish(message)

    def send_joints(self, wheels: dict[str, float], offset: float = 0.0) -> None:
        message = JointState(name=list(wheels), position=[0.0] * len(wheels), velocity=list(wheels.values()))
        message.header.stamp = self._stamp(offset)
        self.joints_sent.append(time.time())
        self._joints.publish(message)

    @property
    def driving(self) -> bool:
        """Like the real robot, it keeps its last command for ever."""
        return bool(self.commands) and self.commands[-1][1:] != (0, 0)

    def wait_until_driving(self) -> None:
        wait_for(lambda: self.driving, "the robot to drive")

    def seconds_to_stop(self, fault: Callable[[], object]) -> float:
        """From a fault to the stop that reaches the driver."""
        self.wait_until_driving()
        began = time.time()
        fault()
        stops = wait_for(lambda: [at for at, *twist in self.commands if at > began and not any(twist)], "a stop", 10)
        return stops[0] - began

    def speeds_over(self, seconds: float) -> list[float]:
        """Of the commands that come from now on."""
        first = len(self.commands)
        time.sleep(seconds)
        return [speed for _, speed, _ in self.commands[first:]]

    def _on_command(self, message: Any, info: dict[str, Any]) -> None:
        twist = getattr(message, "twist", message)
        assert math.isfinite(twist.linear.x + twist.angular.z)
        self._move()
        self.commands.append((info["received_timestamp"] / 1e9, twist.linear.x, twist.angular.z))
        for joint, side in zip(self._rims, (-1, 1), strict=True):
            self._rims[joint] = twist.linear.x + side * HALF_TRACK * twist.angular.z

    def _move(self) -> None:
        before, self._moved = self._moved, time.monotonic()
        if self.driving:
            (_, speed, turn), seconds = self.commands[-1], self._moved - before
            way = cmath.rect(speed * seconds, self.yaw + turn * seconds / 2)
            self.yaw += turn * seconds
            self._odometry += way
            if "blue1" in self.places:
                x, y = self.places["blue1"]
                self.places["blue1"] = (x + way.real, y + way.imag)

    def _face(self, orientation: Any) -> None:
        orientation.w, orientation.z = math.cos(self.yaw / 2), math.sin(self.yaw / 2)

    def _send_imu(self) -> None:
        imu, turn = Imu(), self.commands[-1][2] if self.commands else 0.0
        imu.header.stamp = self._stamp(0)
        self._face(imu.orientation)
        gyro, force, gauss = imu.angular_velocity, imu.linear_acceleration, self._noise.gauss
        gyro.x, gyro.y, gyro.z = (gauss(mean, 0.003) for mean in (0, 0, turn))
        force.x, force.y, force.z = (gauss(mean, 0.03) for mean in (0, 0, 9.81))
        self._imu.publish(imu)

    def _capture(self) -> None:
        self._move()
        for name in self.places.keys() - self.silent:
            self.send_pose(name, *self.places[name], self.stamp_offsets.get(name, 0))
            if self.old_news:
                self.send_pose(name, 9.0, 9.0, offset=-0.2)

    def _tick(self) -> None:
        self._ticks += 1
        self._move()
        if self._clock and "clock" not in self.silent:
            self._clock.publish(Clock(clock=self._stamp(0)))
        if "odom" not in self.silent and self._odom.get_subscription_count():
            odometry = Odometry()
            odometry.header.stamp, pose = self._stamp(0), odometry.pose.pose
            pose.position.x, pose.position.y = self._odometry.real, self._odometry.imag
            self._face(pose.orientation)
            self._odom.publish(odometry)
        if "imu" not in self.silent and self._imu.get_subscription_count():
            self._send_imu()
        if "joints" not in self.silent and self._ticks % self.joint_stride == 0:
            self.send_joints(self.wheels, self.stamp_offsets.get("joints", 0))
        if self.old_news:
            self.send_joints(dict(zip(self.wheels, (-0.1, 0.1), strict=True)), offset=-0.2)

    def _stamp(self, offset: float) -> Time:
        sec, nanosec = divmod(time.time_ns() + round((self.clock_offset + offset) * 1e9), 10**9)
        return Time(sec=sec, nanosec=nanosec)
