"""Listens to all that an operator can tell a robot's driver."""

import math
import time
from collections.abc import Iterator
from typing import Any

from rclpy.qos import QoSProfile
from std_msgs.msg import String

from rondo_core.errors import RondoError
from rondo_core.profile import Override
from rondo_ros.nodes import topics
from rondo_ros.nodes.node import RondoNode
from rondo_ros.nodes.overhearing import Overhearing
from rondo_ros.platforms.intervention import QUEUE, RECEIPTS, Intervention, Receipts

LOG_SECONDS = 2.0
"""A call that the driver logs within this time of one of Rondo's is taken for that one."""


class Operators:
    def __init__(self, node: RondoNode, overhearing: Overhearing | None = None) -> None:
        self._receipts = Receipts()
        self._receipts_in = topics.Inbox(node, String, RECEIPTS, QoSProfile(depth=QUEUE))
        self._topics = []
        for override in node.deployment.hardware(node.robot).profile.operator_topics:
            if kind := _message_type(override):
                # Shorter than the receipts' queue, so that an overflow drops no receipt of a command that is kept.
                profile = topics.qos(override, QUEUE // 2)
                self._topics.append((override, topics.Inbox(node, kind, override.resolve(node.robot), profile)))
        self._overhearing = overhearing
        self._last_receipts: dict[str, float] = {}
        """When the last came for each channel, on the steady clock."""

    def poll(self) -> list[Intervention]:
        """What has come since the last call, and is not Rondo's own."""
        overhearing, messages = self._overhearing, list(self._messages())
        requests, logged = (list(overhearing.requests()), list(overhearing.logged())) if overhearing else ([], [])
        # Afterwards, because each receipt was sent before its command.
        steady = time.monotonic()
        for receipt, sent in self._receipts_in.take_stamped():
            self._receipts.add(receipt.data, sent)
            self._last_receipts[receipt.data] = steady
        heard = [each for each, sent in messages if not self._receipts.claim(each.channel, sent)]
        for stop, sent, request in requests:
            if overhearing and not self._receipts.claim(stop.channel, sent):
                overhearing.pass_on(stop, request)
                heard.append(stop)
        # The driver's log is on the driver's clock, so it cannot be held against a receipt's stamp.
        return heard + [
            each for each in logged if steady - self._last_receipts.get(each.channel, -math.inf) > LOG_SECONDS
        ]

    def _messages(self) -> Iterator[tuple[Intervention, float]]:
        for override, inbox in self._topics:
            for message, sent in inbox.take_stamped(raw=not override.unless):
                if not override.harmless(message):
                    yield Intervention(inbox.topic), sent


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
