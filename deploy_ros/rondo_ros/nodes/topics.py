"""Rondo's own topics, and publishers and subscriptions made from a profile's."""

import importlib.util
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any, Generic

from pydantic import ValidationError
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import String

from rondo_core.log.format import Entrant
from rondo_core.profile import Topic
from rondo_core.settings import SettingsT
from rondo_ros.config.fields import FieldMap
from rondo_ros.config.messages import interface
from rondo_ros.config.mocap import TF
from rondo_ros.control.preflight import Endpoint
from rondo_ros.inputs.pose_stream import PoseStream
from rondo_ros.inputs.scan_stream import ScanStream
from rondo_ros.inputs.stream import Stream
from rondo_ros.inputs.transform_tree import STATIC_TRANSFORMS
from rondo_ros.nodes.node import RondoNode, Unserved

MATCH_STATE, SCENERY = "/match/state", "/match/scenery"
TEAM_ESTOP = "/estop"
DECISION = "decision"
ENTRANT = "entrant"
CHANGED_ENDS = "changed_ends"
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NEWEST = QoSProfile(depth=1)
BEST_EFFORT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
SEVERAL = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)
"""With room for every node in the namespace, so that an idle one's message does not displace another's."""


def message_type(settings: Topic, fields: FieldMap | None = None) -> Any:
    kind = interface(settings.type, settings.topic)
    if fields:
        fields.check(kind())
    return kind


def qos(settings: Topic, depth: int) -> QoSProfile:
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy[settings.reliability.upper()],
        durability=DurabilityPolicy[settings.durability.upper()],
    )


def endpoints(infos: Iterable[Any]) -> list[Endpoint]:
    profiles = ((info.topic_type, info.qos_profile) for info in infos)
    return [Endpoint(kind, each.reliability.name.lower(), each.durability.name.lower()) for kind, each in profiles]


def follow_json(
    node: RondoNode, kind: type[SettingsT], topic: str, callback: Callable[[SettingsT], None], profile: Any = 10
) -> None:
    def receive(message: String) -> None:
        if value := _parse(node, kind, topic, message):
            callback(value)

    node.create_subscription(String, topic, receive, profile)


def _parse(node: RondoNode, kind: type[SettingsT], topic: str, message: String) -> SettingsT | None:
    try:
        return kind.model_validate_json(message.data)
    except ValidationError:
        _warn_once(node, f"{topic} holds nothing that this Rondo reads")
        return None


@cache
def _warn_once(node: RondoNode, text: str) -> None:
    node.get_logger().warning(text)


def introduce(node: RondoNode, entrant: Entrant) -> None:
    """Say what drives a robot, to any recorder that listens now or later."""
    node.create_publisher(String, f"/{entrant.name}/{ENTRANT}", LATCHED).publish(String(data=entrant.model_dump_json()))


class Inbox:
    """A subscription that is read when its messages are needed.

    Waking Python's executor for each pose of each body would take a small computer's whole core.
    """

    def __init__(self, node: RondoNode, kind: Any, topic: str, profile: QoSProfile) -> None:
        self._subscription = node.create_subscription(kind, topic, lambda _: None, profile, callback_group=Unserved())
        self.topic = self._subscription.topic_name

    def take(self) -> Iterator[Any]:
        return (message for message, _ in self.take_stamped())

    def take_stamped(self, raw: bool = False) -> Iterator[tuple[Any, float]]:
        """Each waiting message, and when it was sent. A `raw` one is left as bytes."""
        handle, kind = self._subscription.handle, self._subscription.msg_type
        for _ in range(self._subscription.qos_profile.depth):
            with handle:
                taken = handle.take_message(kind, raw)
            if taken is None:
                return
            message, info = taken
            yield message, info["source_timestamp"] * 1e-9


class JsonInbox(Generic[SettingsT]):
    """Of a topic on which policy nodes and watchdogs hear from each other."""

    def __init__(self, node: RondoNode, kind: type[SettingsT], topic: str) -> None:
        self._inbox, self._parse = Inbox(node, String, topic, SEVERAL), partial(_parse, node, kind, topic)

    def take(self) -> Iterator[SettingsT]:
        return filter(None, map(self._parse, self._inbox.take()))


class Feeds:
    """Brings streams up to date on demand."""

    def __init__(self, node: RondoNode, streams: Iterable[Stream]) -> None:
        streams = list(streams)
        self._frames = next((stream.frames for stream in streams if isinstance(stream, PoseStream)), None)
        self._transforms: list[tuple[Inbox, Callable[[Any], None]]] = []
        if self._frames and importlib.util.find_spec("tf2_msgs"):  # Without it, nothing can publish a transform.
            kept = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            listeners = {STATIC_TRANSFORMS: self._frames.hear}
            if scans := next((stream for stream in streams if isinstance(stream, ScanStream)), None):
                listeners["tf_static"] = scans.own_transforms.hear
            kind = interface(TF, STATIC_TRANSFORMS)
            self._transforms = [(Inbox(node, kind, topic, kept), hear) for topic, hear in listeners.items()]
        sharing = defaultdict(list)  # An IMU's one message carries two readings, and an array's many poses.
        for stream in streams:
            settings = stream.settings
            sharing[stream.topic, settings.type, settings.reliability, settings.durability, stream.depth].append(stream)
        self._inboxes = [
            ([first, *rest], Inbox(node, message_type(first.settings), first.topic, qos(first.settings, first.depth)))
            for first, *rest in sharing.values()
        ]

    def poll(self, now: float) -> None:
        for inbox, hear in self._transforms:
            for message in inbox.take():
                hear(message)
        for streams, inbox in self._inboxes:
            for message in inbox.take():
                for stream in streams:
                    stream.receive(message, now)
