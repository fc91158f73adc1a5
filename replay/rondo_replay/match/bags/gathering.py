"""Sorting a bag's messages into feeds."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import Any

from rondo_core.errors import RondoError
from rondo_core.log.bag import Bag
from rondo_core.log.series import Series
from rondo_core.log.storage import StoredTopic
from rondo_replay.match.bags.cast import Feeds, has_a_part, name_the_driver
from rondo_replay.match.bags.definitions import defined
from rondo_replay.match.bags.feeds import Feed, PoseFeed
from rondo_replay.match.bags.wiring import OWN_POSE, TRACKED, Wire, Wiring
from rondo_ros.config.deployment import ARENA_POSE
from rondo_ros.config.mocap import ARRAYS, TF
from rondo_ros.inputs.arena_frame import ArenaFrame
from rondo_ros.inputs.rotations import Transform
from rondo_ros.inputs.transform_tree import STATIC_TRANSFORMS

MAX_MESSAGES = 5_000_000
"""On the topics that are read. In an array, each pose of a body of the match counts as one."""
Listener = Callable[[float, Callable[[], Any]], None]
"""It takes a message's time of arrival, and what decodes it."""


def gather(wiring: Wiring, bag: Bag, pixels: bool) -> "Gathering":
    """A bag is read twice if a body in an array turns out to be a robot, by a driver that is heard after it."""
    gathered = Gathering(wiring, bag, pixels, wiring.members)
    if not gathered.passed_over.keys() & (robots := gathered.robots):
        return gathered
    del gathered  # Its memory is needed.
    return Gathering(wiring, bag, pixels, robots)


class Gathering:
    """One pass. Of an array it keeps the bodies of the match alone: TF also holds every link of every robot."""

    def __init__(self, wiring: Wiring, bag: Bag, pixels: bool, robots: Collection[str]) -> None:
        self._wiring, self._bag, self._pixels = wiring, bag, pixels
        self.robots = set(robots)
        """Those known beforehand, and those that have a topic of their own."""
        self.passed_over: dict[str, str] = {}
        """The other bodies in arrays, each with its array's type."""
        self._frames = ArenaFrame(wiring.roster.mocap.frame if wiring.roster else None)
        self._feeds: Feeds = {}
        self._count = 0
        self._damaged: dict[str, int] = {}
        self.arrivals = Series()
        """Of each message that a feed was given, by its `order`."""
        self.notes: list[str] = []
        """What is amiss."""

        listeners: dict[StoredTopic, Listener | None] = {}
        for channel, time, data in bag.records():
            if channel not in listeners:
                listeners[channel] = self._connect(channel)
            if listener := listeners[channel]:
                listener(time / 1e9, partial(bag.decode, channel, data))
        self.topics = sorted({channel.topic for channel in listeners})
        self.feeds = self._finish()

    def _connect(self, channel: StoredTopic) -> Listener | None:
        topic, wiring = channel.topic, self._wiring
        if topic == STATIC_TRANSFORMS:
            return self._hear_frames
        if wiring.is_array(topic, channel.type) and self._bag.knows(defined(channel)):
            return partial(self._unpack, channel)
        if not (wires := wiring.wires(topic)):
            if channel.type in ARRAYS.keys() - {TF}:
                self.notes.append(f"has motion capture on {topic}, which the roster's 'mocap' does not name")
            return None
        if channel.type != wires[0].type or not self._bag.knows(channel):
            problem = "which it does not define" if channel.type == wires[0].type else f"not {wires[0].type}"
            self.notes.append(f"has {topic} as {channel.type}, {problem}, so that is left out")
            return None
        self.robots |= {wire.body for wire in wires if wire.role != TRACKED}
        feeds = [feed for wire in wires if (feed := self._feed(topic, wire))]
        return partial(self._deliver, feeds) if feeds else None

    def _feed(self, topic: str, wire: Wire) -> Feed | None:
        """None if another topic has that role already: a camera has two, and so may motion capture."""
        if wire[:2] not in self._feeds:
            kind = PoseFeed if wire.role in (TRACKED, OWN_POSE, ARENA_POSE) else Feed
            self._feeds[wire[:2]] = kind(topic, wire, self._pixels)
        return feed if (feed := self._feeds[wire[:2]]).topic == topic else None

    def _deliver(self, feeds: list[Feed], time: float, decode: Callable[[], Any]) -> None:
        for feed in feeds:
            feed.add(self._count, time, decode)
        self.arrivals.note(time, self._count)
        self._count += 1
        if self._count > MAX_MESSAGES:
            limit = f"over {MAX_MESSAGES:,} messages to read, the limit"
            raise RondoError(f"{self._bag.path} has {limit}; name one of its parts")

    def _unpack(self, channel: StoredTopic, time: float, decode: Callable[[], Any]) -> None:
        try:
            poses = dict(ARRAYS[channel.type](decode()))
        except Exception:  # A bad message surfaces as whatever zstd or CDR happens to raise.
            self._damaged[channel.topic] = self._damaged.get(channel.topic, 0) + 1
            return
        for name in poses:
            wire = self._wiring.in_array(channel.topic, channel.type, name)
            if wire and not has_a_part(wire.body, self.robots):
                self.passed_over.setdefault(wire.body, channel.type)
            elif wire and (feed := self._feed(channel.topic, wire)):
                self._deliver([feed], time, partial(poses.get, name))

    def _hear_frames(self, time: float, decode: Callable[[], Any]) -> None:
        with suppress(Exception):  # Poses that needed a damaged one are refused for the lack of it.
            self._frames.hear(decode())

    def _finish(self) -> Feeds:
        """Poses are placed last, because the static transforms may be recorded after the first of them."""
        feeds = self._feeds
        poses = [feed for feed in feeds.values() if isinstance(feed, PoseFeed)]
        for frame in dict.fromkeys(frame for feed in poses if feed.wire.role == TRACKED for frame in feed.frames):
            with suppress(RondoError):  # Which frame is the arena's depends on all that are seen.
                self._frames.locate(frame)
        for feed in poses:
            member = self._wiring.members.get(feed.wire.body)
            start = (
                Transform.planar(*member.start)
                if member and member.start and feed.wire.role == OWN_POSE
                else Transform()
            )
            feed.place(self._frames if feed.wire.role == TRACKED else start)

        refusals = {feed.label: feed for feed in feeds.values() if feed.refused}
        self.notes += [
            f"has {feed.refused:,} of no use {label}: the first {feed.complaint}" for label, feed in refusals.items()
        ]
        self.notes += [f"has {count:,} damaged on {topic}" for topic, count in self._damaged.items()]
        return name_the_driver(self._wiring, {key: feed for key, feed in feeds.items() if feed.values})
