"""How a node reaches the driver of each kind of robot."""

import math
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from rclpy.duration import Duration
from rclpy.qos import QoSProfile
from std_msgs.msg import Bool, Float64MultiArray, MultiArrayDimension, MultiArrayLayout, String

from rondo_core.errors import RondoError
from rondo_core.guard import NOTHING
from rondo_core.profile import Service
from rondo_ros.config.fields import nested
from rondo_ros.config.kinds import AerialKind, LeggedKind, WheeledKind
from rondo_ros.nodes import topics
from rondo_ros.nodes.node import RondoNode, Unserved
from rondo_ros.nodes.overhearing import Overhearing
from rondo_ros.platforms.intervention import RECEIPTS, Intervention

TARGETS, AIRBORNE = "policy/targets", "policy/airborne"
LISTENERS = ("policy", "watchdog")
GRAPH_SECONDS = 0.2
"""ROS's graph is slow to ask, so a driver that it has shown is taken to be there for this long."""


class Motors:
    """A command topic. It gives a receipt for each command, and does not take Rondo's own nodes for the driver."""

    overhearing: Overhearing | None = None
    """Of an operator's calls to the driver's services."""

    def __init__(self, node: RondoNode, watchdog: str | None = None) -> None:
        """`watchdog` is the node's name, if it is one."""
        self._node, self._hardware = node, node.deployment.hardware(node.robot)
        fields, channel = self._hardware.command, self._hardware.profile.command
        # Before the command's publisher, so that other nodes find it first.
        self._receipts = node.create_publisher(String, RECEIPTS, topics.NEWEST)
        self._topic, self._type = channel.resolve(node.robot), channel.type
        self._kind = topics.message_type(channel, fields)
        self._publisher = node.create_publisher(self._kind, self._topic, topics.qos(channel, 1))
        self._stop = node.deployment.guard(node.robot).stop()
        self._connected, self._asked = False, -math.inf

    @property
    def listening(self) -> bool:
        if not self._connected or time.monotonic() - self._asked > GRAPH_SECONDS:
            subscribers = self._node.get_subscriptions_info_by_topic(self._topic)
            ours = sum(each.node_name in LISTENERS and each.topic_type == self._type for each in subscribers)
            self._connected, self._asked = self._publisher.get_subscription_count() > ours, time.monotonic()
        return self._connected

    @property
    def connected(self) -> bool:
        """Whether a stop would reach the driver."""
        return self.listening

    def missing(self) -> Iterator[str]:
        """For the pre-flight check: what else the driver must offer."""
        yield from ()

    def send(self, command: np.ndarray) -> None:
        if not command.size:
            return
        self._give_receipt(self._topic)
        message = self._hardware.command.write(command, self._kind())
        if hasattr(message, "header"):
            message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)

    def call(self, service: str) -> None:
        raise RondoError(f"only a drone's driver has services, such as '{service}'")

    def answered(self) -> bool:
        return True

    def sent(self) -> Iterator[tuple[np.ndarray, str | None]]:
        """For a watchdog: the commands that it may have to go on from, each with any watchdog that sent it."""
        yield from ()

    def interventions(self) -> list[Intervention]:
        """For a policy node: others' commands since the last call, where receipts do not tell them."""
        return []

    def announce(self, in_control: bool) -> None:
        """For a policy node, several times a control period."""

    def finish(self, stop: bool) -> None:
        """For a process that is about to end, and will not be there to send a lost message again.

        It repeats Rondo's own `stop`, if that is one message. A crouch or a landing takes more.
        """
        for _ in range(3 * stop):
            self.send(self._stop)
            time.sleep(0.02)
        self._publisher.wait_for_all_acked(Duration(seconds=0.3))

    def _give_receipt(self, channel: str) -> None:
        self._receipts.publish(String(data=channel))


class Servos(Motors):
    """Its targets are also told to the watchdogs, which may have to go on from them."""

    def __init__(self, node: RondoNode, watchdog: str | None = None) -> None:
        super().__init__(node, watchdog)
        self._sender = watchdog
        self._targets = node.create_publisher(Float64MultiArray, TARGETS, topics.NEWEST)
        self._inbox = topics.Inbox(node, Float64MultiArray, TARGETS, QoSProfile(depth=10)) if watchdog else None

    def send(self, command: np.ndarray) -> None:
        super().send(command)
        if command.size:
            labels = [MultiArrayDimension(label=self._sender, size=command.size)] if self._sender else []
            self._targets.publish(Float64MultiArray(layout=MultiArrayLayout(dim=labels), data=command.tolist()))

    def sent(self) -> Iterator[tuple[np.ndarray, str | None]]:
        for message in self._inbox.take() if self._inbox else ():
            yield np.array(message.data), message.layout.dim[0].label if message.layout.dim else None


class Rotors(Motors):
    """With services that arm and land it. Answers are taken on demand, as a landing may outlast the executor."""

    def __init__(self, node: RondoNode, watchdog: str | None = None) -> None:
        super().__init__(node, watchdog)
        flight, services = self._hardware.spec.limits.flight, self._hardware.profile.flight
        assert flight and services
        self._stop, self._calls = NOTHING, {}
        for key, settings in services.services.items():
            kind = topics.interface(settings.type, settings.service)
            client = node.create_client(kind, settings.resolve(node.robot), callback_group=Unserved())
            self._calls[key] = client, fill_request(kind, settings, flight.landing_seconds)
        self._served = False
        self._awaited: tuple[Any, int] | None = None
        if not watchdog:
            self.overhearing = Overhearing(node, services)
            self._airborne = node.create_publisher(Bool, AIRBORNE, topics.NEWEST)

    @property
    def connected(self) -> bool:
        # Services are looked for once for each driver, as they seem to be gone whenever another server comes or goes.
        self._served = self.listening and (self._served or not any(self.missing()))
        return self._served

    def missing(self) -> Iterator[str]:
        absent = [client.srv_name for client, _ in self._calls.values() if not client.service_is_ready()]
        if absent:
            yield f"nothing serves {', '.join(absent)} with the profile's type; start the drone's driver"

    def announce(self, in_control: bool) -> None:
        assert self.overhearing
        self._airborne.publish(Bool(data=in_control))
        self.overhearing.serve(in_control)

    def call(self, service: str) -> None:
        client, request = self._calls[service]
        self._give_receipt(client.srv_name)
        with client.handle:
            self._awaited = client, client.handle.send_request(request)

    def answered(self) -> bool:
        while self._awaited:
            client, number = self._awaited
            with client.handle:
                header, _ = client.handle.take_response(client.srv_type.Response)
            if header is None:
                return False
            if header.request_id.sequence_number == number:
                self._awaited = None
        return True


DRIVERS: dict[type, type[Motors]] = {WheeledKind: Motors, LeggedKind: Servos, AerialKind: Rotors}


def fill_request(kind: Any, settings: Service, seconds: float) -> Any:
    request, values = kind.Request(), dict[str, Any](settings.request)
    if settings.duration:
        values[settings.duration] = Duration(nanoseconds=round(seconds * 1e9)).to_msg()
    for field, value in values.items():
        *path, last = field.split(".")
        parent = nested(request, path)
        blank = getattr(parent, last, None)
        # rclpy would send an int in a real field as about zero.
        value = float(value) if type(blank) is float and type(value) is int else value
        if type(blank) is not type(value):
            raise RondoError(f"{settings.service}: {settings.type} has no {type(value).__name__} '{field}'")
        setattr(parent, last, value)
    return request


def others_subscribed(node: RondoNode, topic: str) -> list:
    """A topic's subscribers, without Rondo's own, which listen for an operator."""
    return [each for each in node.get_subscriptions_info_by_topic(topic) if each.node_name not in LISTENERS]
