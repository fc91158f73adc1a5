"""A TurtleBot3's driver and motion capture, as their vendors have them, with a switch for each fault.

It shares no code with Rondo's profiles or its simulator node, and nothing on it moves unless a test moves it.
"""

import math
import time
from collections.abc import Callable
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState

from tests.ros.console import wait_for

RELIABLE = 10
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
        self.places = dict(places)
        self.wheels = {"blue1/wheel_left_joint": 0.0, "blue1/wheel_right_joint": 0.0}
        """Rim speeds in m/s, in the order sent."""
        self.silent: set[str] = set()
        """Bodies, `joints`, `odom` or `clock`."""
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
        self._clock = node.create_publisher(Clock, "/clock", 1) if clock else None
        node.create_subscription(command_type, "/blue1/cmd_vel", self._on_command, RELIABLE)
        node.create_timer(0.05, self._tick)
        node.create_timer(1 / mocap_rate, self._capture)

    def send_pose(self, name: str, x: float, y: float, offset: float = 0.0) -> None:
        message = PoseStamped()
        message.header.stamp = self._stamp(offset)
        message.pose.position.x, message.pose.position.y = x, y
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
        self.commands.append((info["received_timestamp"] / 1e9, twist.linear.x, twist.angular.z))

    def _capture(self) -> None:
        for name in self.places.keys() - self.silent:
            self.send_pose(name, *self.places[name], self.stamp_offsets.get(name, 0))
            if self.old_news:
                self.send_pose(name, 9.0, 9.0, offset=-0.2)

    def _tick(self) -> None:
        self._ticks += 1
        if self._clock and "clock" not in self.silent:
            self._clock.publish(Clock(clock=self._stamp(0)))
        if "odom" not in self.silent and self._odom.get_subscription_count():
            odometry = Odometry()
            odometry.header.stamp, odometry.pose.pose.position.x = self._stamp(0), 0.25
            self._odom.publish(odometry)
        if "joints" not in self.silent and self._ticks % self.joint_stride == 0:
            self.send_joints(self.wheels, self.stamp_offsets.get("joints", 0))
        if self.old_news:
            self.send_joints(dict(zip(self.wheels, (-0.1, 0.1), strict=True)), offset=-0.2)

    def _stamp(self, offset: float) -> Time:
        sec, nanosec = divmod(time.time_ns() + round((self.clock_offset + offset) * 1e9), 10**9)
        return Time(sec=sec, nanosec=nanosec)
