"""ROBOTIS's op3_manager as its source has it, with servos that are at once where they are sent.

It shares no code with Rondo's profiles or its simulator node.
"""

from rclpy.node import Node
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import String


class Op3Driver:
    def __init__(self, node: Node, angles: dict[str, float]) -> None:
        self.angles = dict(sorted(angles.items()))
        self.module = "walking_module"
        """Targets are ignored unless it is `none`."""
        self.imu_silent = False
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
        imu, joints = Imu(), JointState(name=list(self.angles), position=list(self.angles.values()))
        imu.header.stamp = joints.header.stamp = self._node.get_clock().now().to_msg()
        imu.linear_acceleration.z = 9.8
        if not self.imu_silent:
            self._imu.publish(imu)
        self._joints.publish(joints)
