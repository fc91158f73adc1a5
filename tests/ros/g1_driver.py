"""A G1 as unitree_ros2 shows it, with motors that are at once where they are sent.

It shares no code with Rondo's profiles or its simulator node.
"""

import json
import random

from rclpy.node import Node
from rclpy.serialization import deserialize_message
from unitree_api.msg import Request, Response
from unitree_hg.msg import LowCmd, LowState

from tests.deploy_ros.vendor_facts import unitree_crc

MACHINE = 9


class G1Driver:
    def __init__(self, node: Node, rate: float = 200) -> None:
        self.controller = "ai"
        """Its own, which commands the motors on the same topic for as long as it runs."""
        self.silent = False
        self.heard: list[bytes] = []
        self.command = LowCmd()
        """The last that was sound."""
        self._state, self._noise = LowState(mode_machine=MACHINE), random.Random(0)
        self._own = LowCmd(mode_machine=MACHINE)
        self._own.motor_cmd[0].kp = 7.0
        self._own.crc = unitree_crc(self._own)
        self._states = node.create_publisher(LowState, "/lowstate", 10)
        self.commands = node.create_publisher(LowCmd, "/lowcmd", 10)
        self._responses = node.create_publisher(Response, "/api/motion_switcher/response", 1)
        node.create_subscription(LowCmd, "/lowcmd", self._on_command, 1, raw=True)
        node.create_subscription(Request, "/api/motion_switcher/request", self._on_request, 1)
        node.create_timer(1 / rate, self._cycle)

    @property
    def gains(self) -> set[tuple[float, float]]:
        """Of its legs."""
        return {(motor.kp, motor.kd) for motor in self.command.motor_cmd[:12]}

    def _on_command(self, data: bytes) -> None:
        if data not in self.heard[-1:]:
            command = deserialize_message(data, LowCmd)
            if (command.crc, command.mode_machine) == (unitree_crc(command), MACHINE):
                self.command = command
        self.heard.append(data)

    def _on_request(self, request: Request) -> None:
        response = Response()
        response.header.identity = request.header.identity
        if request.header.identity.api_id == 1003:
            self.controller = ""
        elif request.header.identity.api_id == 1001:
            response.data = json.dumps({"form": "0", "name": self.controller})
        self._responses.publish(response)

    def _cycle(self) -> None:
        if self.controller:
            self.commands.publish(self._own)
        gauss, imu = self._noise.gauss, self._state.imu_state
        imu.gyroscope[:] = [gauss(0, 0.003) for _ in range(3)]
        imu.accelerometer[:] = [gauss(mean, 0.03) for mean in (0, 0, 9.8)]
        for motor, command in zip(self._state.motor_state, self.command.motor_cmd, strict=True):
            motor.q = gauss(command.q if command.kp else motor.q, 1e-5)
        if not self.silent:
            self._states.publish(self._state)
