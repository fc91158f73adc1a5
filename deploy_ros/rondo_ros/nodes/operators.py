"""Listens to all that an operator can tell a robot's driver."""

from collections.abc import Iterator
from typing import Any

from rclpy.qos import QoSProfile
from std_msgs.msg import String

from rondo_core.errors import RondoError
from rondo_core.profile import Override
from rondo_ros.intervention import QUEUE, RECEIPTS, Intervention, Receipts
from rondo_ros.nodes import topics
from rondo_ros.nodes.node import RondoNode, Unserved


class Operators:
    def __init__(self, node: RondoNode) -> None:
        self._node, self._profile = node, node.deployment.hardware(node.robot).profile
        self._receipts = Receipts()
        self._receipts_in = self._subscribe(String, RECEIPTS, QoSProfile(depth=QUEUE))
        self._topics = []
        for override in self._profile.operator_topics:
            if kind := _message_type(override):
                # Shorter than the receipts' queue, so that an overflow drops no receipt of a command that is kept.
                profile = topics.qos(override, QUEUE // 2)
                self._topics.append((override, self._subscribe(kind, override.resolve(node.robot), profile)))
        self._stops: list[tuple[Intervention, Any]] = []
        """A drone's services with which an operator stops it, and their types."""
        self._relays = {}
        for key, settings in self._profile.flight.stops if self._profile.flight else ():
            stop = Intervention(settings.resolve(node.robot), key)
            kind = topics.interface(settings.type, settings.service)
            self._stops.append((stop, kind))
            if key == "emergency":
                self._relays[stop] = node.create_client(kind, stop.channel, callback_group=Unserved())
        self._servers: dict[Intervention, Any] = {}
        self._relayed = False

    def overhear_services(self, wanted: bool) -> None:
        """Every server of a service gets each request, so one that never answers overhears the driver's.

        It would also pass for the driver, to the pre-flight check and to callers, so it is there only during a flight.
        """
        if wanted and not self._servers:
            self._relayed = False
            for stop, kind in self._stops:
                self._servers[stop] = self._node.create_service(kind, stop.channel, _ignore, callback_group=Unserved())
        while self._servers and not wanted:
            self._node.destroy_service(self._servers.popitem()[1])

    def poll(self) -> list[Intervention]:
        """What has come since the last call, and is not Rondo's own."""
        heard = [*self._messages(), *self._requests()]
        # Afterwards, because each receipt was sent before its command.
        for receipt, sent in _take(self._receipts_in):
            self._receipts.add(receipt.data, sent)
        return [each for each, sent in heard if not self._receipts.claim(each.channel, sent)]

    def _messages(self) -> Iterator[tuple[Intervention, float]]:
        for override, subscription in self._topics:
            for message, sent in _take(subscription, raw=not override.unless):
                if not override.harmless(message):
                    yield Intervention(subscription.topic_name), sent

    def _requests(self) -> Iterator[tuple[Intervention, float]]:
        for stop, server in self._servers.items():
            for _ in range(server.qos_profile.depth):
                with server.handle:
                    request, header = server.handle.service_take_request(server.srv_type.Request)
                if header is None:
                    break
                # A caller that has just started may have found this server before the driver's. So pass it on, once.
                if not self._relayed and (relay := self._relays.get(stop)):
                    self._relayed = True
                    with relay.handle:
                        relay.handle.send_request(request)
                yield stop, header.source_timestamp * 1e-9

    def _subscribe(self, kind: Any, topic: str, profile: QoSProfile) -> Any:
        return self._node.create_subscription(kind, topic, lambda _: None, profile, callback_group=Unserved())


def _message_type(override: Override) -> Any:
    """None for a vendor's optional type that is not installed."""
    try:
        kind = topics.message_type(override)
    except RondoError:
        if override.optional:
            return None
        raise
    for field in override.unless:
        if not hasattr(kind(), field):
            raise RondoError(f"{override.topic}: {override.type} has no field '{field}'")
    return kind


def _take(subscription: Any, raw: bool = False) -> Iterator[tuple[Any, float]]:
    """Each waiting message, and when it was sent. A `raw` one is left as bytes."""
    for _ in range(subscription.qos_profile.depth):
        with subscription.handle:
            taken = subscription.handle.take_message(subscription.msg_type, raw)
        if taken is None:
            return
        message, info = taken
        yield message, info["source_timestamp"] * 1e-9


def _ignore(request: Any, response: Any) -> Any:
    return response
