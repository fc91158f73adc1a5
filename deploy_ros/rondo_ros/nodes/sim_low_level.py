"""The simulator node's side of a low-level interface. It needs the whole of Rondo."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.serialization import deserialize_message

from rondo_core.controller import JOINT_ANGLES
from rondo_core.errors import RondoError
from rondo_core.ros_names import resolve
from rondo_ros.config.simulated_motors import SimulatedMotors
from rondo_ros.nodes import topics
from rondo_ros.nodes.node import RondoNode
from rondo_ros.nodes.sim_drivers import SimulatedLegs
from rondo_sim.env.scenario import Scenario
from rondo_sim.run.live import LiveWorld, Measurement


class SimulatedLowLevel(SimulatedLegs):
    """It takes commands with gains, and serves the calls that take and release control."""

    def __init__(self, node: RondoNode, name: str, scenario: Scenario) -> None:
        super().__init__(node, name, scenario)
        self._motors = SimulatedMotors(self.hardware)
        self._repeated: bytes | None = None
        for codec in {codec.call.name: codec for codec in self._motors.calls if codec.call.service}.values():
            node.create_service(codec.kind, resolve(codec.call.name, name), partial(self._serve, codec.call.name))
        on_topics = [codec for codec in self._motors.calls if codec.call.topic]
        self._repliers = {
            codec.call.name: node.create_publisher(codec.answer_kind, resolve(codec.call.reply.topic, name), 10)
            for codec in {codec.call.name: codec for codec in on_topics if codec.call.reply}.values()
            if codec.call.reply
        }
        for codec in {codec.call.name: codec for codec in on_topics}.values():
            node.create_subscription(
                codec.kind, resolve(codec.call.name, name), partial(self._reply, codec.call.name), 10
            )

    def listen(self, node: RondoNode, world: Callable[[], LiveWorld]) -> None:
        """Commands are read before each physics step, since most are repeats."""
        command = self.hardware.profile.command
        self._inbox = topics.Inbox(node, self._motors.codec.kind, command.resolve(self.name), topics.qos(command, 20))

    def prepare(self, world: LiveWorld) -> None:
        for data, _ in self._inbox.take_stamped(raw=True):
            if data != self._repeated:
                self._repeated = data
                try:
                    self._motors.receive(deserialize_message(data, self._motors.codec.kind))
                except RondoError as error:
                    self.ignore(error)
        world.drive_motors(self._index, self._motors.command)

    def _complete(self, topic: str, message: Any, last: Measurement) -> None:
        if JOINT_ANGLES in self._carried[topic]:
            self._motors.report(message, {name: values[self._index] for name, values in last.readings.items()})

    def _serve(self, name: str, request: Any, response: Any) -> Any:
        self._repeated = None  # A command that was ignored may count now.
        return self._motors.serve(name, request) or response

    def _reply(self, name: str, request: Any) -> None:
        if answer := self._serve(name, request, None):
            self._repliers[name].publish(answer)
