"""How a node reaches a low-level interface: the commands to its motors, and the calls that hand them over."""

import math
import sys
import time
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message, serialize_message

from rondo_core.errors import RondoError
from rondo_core.motors import Call
from rondo_core.ros_names import resolve
from rondo_ros.config.calls import CallCodec
from rondo_ros.config.messages import Field
from rondo_ros.config.motor_array import CommandCodec, MotorCommand
from rondo_ros.nodes import topics
from rondo_ros.nodes.drivers import DRIVERS, Motors
from rondo_ros.nodes.node import RondoNode, Unserved
from rondo_ros.nodes.repeater import Repeater
from rondo_ros.platforms.intervention import Intervention

ECHO_SECONDS = 0.5
"""What commands repeat of the state is read this often."""
OVERHEARD = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
CDR_HEADER = 4


class LowLevelDriver(Motors):
    """Answers are taken on demand, as a stop may outlast the executor."""

    def __init__(self, node: RondoNode, watchdog: str | None = None) -> None:
        super().__init__(node, watchdog)
        motors = self._hardware.motors
        assert motors
        self._codec, self._takes = CommandCodec(motors), motors.settings.take
        self._repeater = Repeater(self._publisher.publish, motors.settings.rate, node.deployment.timeout / 2)
        if motors.settings.rate:  # By default a busy thread keeps Python to itself for 5 ms.
            sys.setswitchinterval(min(sys.getswitchinterval(), 0.5 / motors.settings.rate))
        state = motors.state_topic.resolve(node.robot)
        self._states = self._codec.echoes and topics.Inbox(node, self._codec.state_kind, state, topics.BEST_EFFORT)
        self._echoed: dict[Field, Any] = {}
        self._refreshed = -math.inf
        self._last: tuple[MotorCommand, dict[Field, Any], bytes] | None = None
        self._own: deque[bytes] = deque(maxlen=4 * OVERHEARD.depth)
        """The latest commands, as they were sent."""
        self._commands = None if watchdog else topics.Inbox(node, self._kind, self._topic, OVERHEARD)
        self._senders: dict[str, Any] = {}
        self._replies: dict[str, topics.Inbox] = {}
        for call in motors.settings.release if watchdog else (*self._takes, *motors.settings.release):
            self._connect(CallCodec(call))
        self._awaited: tuple[CallCodec, int] | None = None

    @property
    def connected(self) -> bool:
        return self.listening and len(self._echo()) == len(self._codec.echoes)

    def missing(self) -> Iterator[str]:
        absent = [resolve(call.name, self._node.robot) for call in self._takes if not self._reaches(call)]
        if absent:
            names = ", ".join(dict.fromkeys(absent))
            yield f"nothing answers on {names} with the profile's type; is the robot's own software running?"

    def send(self, command: np.ndarray) -> None:
        if command.size:
            raise RondoError("these motors take gains with their targets; call the platform's own `send`")

    def drive(self, command: MotorCommand | None) -> None:
        self._repeater.send(command and self._serialised(command))

    def request(self, call: CallCodec) -> None:
        sender, number = self._senders[call.call.name], time.time_ns()
        if call.call.service:
            with sender.handle:
                number = sender.handle.send_request(call.request(number))
        else:
            sender.publish(call.request(number))
        self._awaited = call, number

    def answer(self) -> Any:
        assert self._awaited
        codec, number = self._awaited
        if codec.call.reply and codec.id:
            answers = self._replies[codec.call.reply.topic].take()
            return next((each for each in answers if codec.id.get(each) == number), None)
        client = self._senders[codec.call.name]
        while True:
            with client.handle:
                header, answer = client.handle.take_response(client.srv_type.Response)
            if header is None or header.request_id.sequence_number == number:
                return answer

    def interventions(self) -> list[Intervention]:
        """The newest command that is not this node's. It may be a watchdog's stop."""
        heard = [data for data, _ in self._commands.take_stamped(raw=True)] if self._commands else []
        others = [data for data in dict.fromkeys(heard) if not self._is_own(data)]
        if not others:
            return []
        stop = self._codec.is_stop(deserialize_message(others[-1], self._kind))
        return [Intervention(self._topic, "damping" if stop else "command")]

    def finish(self, stop: bool) -> None:
        self._repeater.send(None)
        super().finish(False)

    def _is_own(self, data: bytes) -> bool:
        """The middleware may pad a message's end, and note that in its header."""
        return any(data.startswith(own, CDR_HEADER) for own in reversed(self._own))

    def _serialised(self, command: MotorCommand) -> bytes:
        echoed = self._echo()
        if not (self._last and self._last[0] is command and self._last[1] == echoed):
            message = self._codec.write(command, echoed)
            if hasattr(getattr(message, "header", None), "stamp"):
                message.header.stamp = self._node.get_clock().now().to_msg()
                self._codec.sealed(message)
            if self._last and command.stiffness.any() and not self._last[0].stiffness.any():
                self._own.clear()  # Or a watchdog's stop would pass for this node's last, which has the same bytes.
            self._last = command, echoed, serialize_message(message)
            self._own.append(self._last[2][CDR_HEADER:])
        return self._last[2]

    def _echo(self) -> dict[Field, Any]:
        """The last that was heard, however old: a stop must get through when the state is silent."""
        if self._states and time.monotonic() - self._refreshed > ECHO_SECONDS:
            for state in self._states.take():
                self._echoed, self._refreshed = self._codec.echoed(state), time.monotonic()
        return self._echoed

    def _connect(self, codec: CallCodec) -> None:
        node, call = self._node, codec.call
        name = resolve(call.name, node.robot)
        if call.name not in self._senders and call.service:
            self._senders[call.name] = node.create_client(codec.kind, name, callback_group=Unserved())
        elif call.name not in self._senders:
            self._senders[call.name] = node.create_publisher(codec.kind, name, 10)
        if call.reply and call.reply.topic not in self._replies:
            topic = resolve(call.reply.topic, node.robot)
            self._replies[call.reply.topic] = topics.Inbox(node, codec.answer_kind, topic, QoSProfile(depth=20))

    def _reaches(self, call: Call) -> bool:
        """One that is not answered may be for software that an earlier arming has ended."""
        if call.service:
            return self._senders[call.name].service_is_ready()
        if not call.reply:
            return True
        answerers = self._node.count_publishers(self._replies[call.reply.topic].topic)
        return bool(answerers and self._senders[call.name].get_subscription_count())


def driver_of(node: RondoNode, watchdog: str | None = None) -> Motors:
    """For the node's robot. `watchdog` is the node's name, if it is one."""
    low_level = node.deployment.hardware(node.robot).motors
    return (LowLevelDriver if low_level else DRIVERS[type(node.deployment.kind)])(node, watchdog)
