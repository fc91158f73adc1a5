"""ROBOTIS's op3_manager as its source has it, with servos that are at once where they are sent.

It shares no code with Rondo's profiles or its simulator node.
"""

import math
import random

from rclpy.node import Node
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import String

TICK = math.tau / 4096
"""A servo's resolution, in radians."""


class Op3Driver:
    def __init__(self, node: Node, angles: dict[str, float]) -> None:
        self.angles = dict(sorted(angles.items()))
        self.module = "walking_module"
        """Targets are ignored unless it is `none`."""
        self.imu_silent = False
        self.bus_dead = False
        """The driver then repeats its last values under fresh stamps."""
        self._noise, self._felt, self._measured = random.Random(0), [], []
        self.targets: list[dict[str, float]] = []
        self._node = node
        self._imu = node.create_publisher(Imu, "/robotis/open_cr/imu", 1)
        self._joints = node.create_publisher(JointState, "/robotis/present_joint_states", 10)
        node.create_subscription(JointState, "/robotis/set_joint_states", self._on_targets, 1000)
        node.create_subscription(String, "/robotis/enable_ctrl_module", self._on_module, 10)
        node.create_timer(0.008, self._cycle)

    def _on_module(self, message: String) -> None:
        self.module = message.data

    def _on_targets(self, message: JointState) -> None:
        self.targets.append(dict(zip(message.name, message.position, strict=True)))
        if self.module == "none":
            self.angles |= self.targets[-1]

    def _cycle(self) -> None:
        if not self.bus_dead:
            gauss = self._noise.gauss
            self._felt = [*(gauss(0, 0.003) for _ in range(3)), *(gauss(mean, 0.03) for mean in (0, 0, 9.8))]
            self._measured = [round(gauss(angle / TICK, 0.3)) * TICK for angle in self.angles.values()]
        imu, joints = Imu(), JointState(name=list(self.angles), position=self._measured)
        imu.header.stamp = joints.header.stamp = self._node.get_clock().now().to_msg()
        gyro, force = imu.angular_velocity, imu.linear_acceleration
        gyro.x, gyro.y, gyro.z, force.x, force.y, force.z = self._felt
        if not self.imu_silent:
            self._imu.publish(imu)
        self._joints.publish(joints)
