"""What is wrong, before anything moves. Each finding names its topic, and the mend where there is one."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rondo_core.profile import Topic
from rondo_ros.config.mocap import DRIVERS, NAMED_POSES, RIGID_BODIES
from rondo_ros.control.supervisor import POLICY_HEARTBEAT, Supervisor
from rondo_ros.inputs.camera_stream import CameraStream
from rondo_ros.inputs.stream import Stream

LISTEN_SECONDS = 1.0
LEAST_RATE = 0.7
"""Of the rate that is expected."""


@dataclass(frozen=True)
class Endpoint:
    """A publisher or a subscriber, as ROS's graph reports it."""

    type: str
    reliability: str
    durability: str


Graph = Callable[[str], list[Endpoint]]
"""From a topic to its publishers, or to its subscribers."""


def findings(supervisor: Supervisor, publishers: Graph, subscribers: Graph, now: float, steady: float) -> Iterator[str]:
    if supervisor.emergency:
        yield f"the emergency stop is latched; call /{supervisor.name}/release or /team/release"
    if objection := supervisor.objection(now, steady):
        yield objection
    topics: dict[str, list[str]] = defaultdict(list)
    for stream in supervisor.streams:
        needed = stream not in supervisor.spare or stream in supervisor.vital.values()
        if supervisor.lidar and stream is supervisor.lidar.stream:  # One that is there must work.
            needed |= any(offer.type == stream.settings.type for offer in publishers(stream.topic))
        problem = _stream_problem(stream, supervisor, publishers, now) if needed else None
        if problem and stream.topic not in topics[problem]:  # One topic may carry several readings.
            topics[problem].append(stream.topic)
    for problem, (first, *others) in topics.items():
        yield f"{first} {problem}" + (f" (likewise {', '.join(others)})" if others else "")
    # A robot and the simulator in one domain, say, or nodes started both on a robot and for its team.
    vital = dict.fromkeys(stream.topic for stream in supervisor.vital.values() if stream.exclusive)
    for topic in (*vital, f"/{supervisor.name}/{POLICY_HEARTBEAT}"):
        if (count := len(publishers(topic))) > 1:
            yield f"{topic} has {count} publishers; stop all but one, or wait for a killed one to time out"

    command = supervisor.hardware.profile.command
    topic = command.resolve(supervisor.name)
    listeners = subscribers(topic)
    if not listeners:
        where = f" in the namespace {supervisor.name}" if topic.startswith(f"/{supervisor.name}/") else ""
        yield f"{topic} has no subscriber; start the robot's driver{where}"
    elif mismatch := _mismatch(command, listeners, we_publish=True):
        yield f"{topic} {mismatch}"


def _stream_problem(stream: Stream, supervisor: Supervisor, publishers: Graph, now: float) -> str | None:
    tracked = supervisor.tracked.values()
    timeout, lag = supervisor.deployment.timeout, stream.lag(now)
    if lag > timeout / 2:
        return stream.complaint or f"is stamped {lag:.2f} s behind this clock; synchronise the clocks"
    stream.reading()  # What is wrong with a picture shows only when it is converted.
    if stream.age(now) > timeout:
        if stream.complaint:
            return stream.complaint
        if not (offers := publishers(stream.topic)):
            others = "".join(f", or {topic}" for topic in stream.others) if isinstance(stream, CameraStream) else ""
            return f"is silent: nothing publishes it{others}" + (_other_mocap(publishers) if stream in tracked else "")
        return _mismatch(stream.settings, offers, we_publish=False) or "is silent, though it has a publisher"
    if now - stream.heard_since < LISTEN_SECONDS:
        return "has only just been heard; try again in a second"
    expected = stream.settings.rate
    # These are read once a control step, and need be no faster.
    if stream is not supervisor.pace or stream is supervisor.camera:
        expected = min(expected, 1 / supervisor.deployment.period)
    elif supervisor.hardware.motors:  # A slow computer may skip some of their many messages.
        expected = min(expected, 2 / supervisor.deployment.period)
    if (rate := stream.rate(now)) < LEAST_RATE * expected:
        return f"is slow: {rate:.1f} Hz, where {expected:g} Hz is expected"
    return None


def _other_mocap(publishers: Graph) -> str:
    """Points to a driver of motion capture that is running. Every robot publishes on /tf, so that tells nothing."""
    for name, driver in DRIVERS.items():
        if driver["type"] in (NAMED_POSES, RIGID_BODIES) and publishers(driver["topic"]):
            return f"; for the poses on {driver['topic']}, set 'mocap: {name}' in the roster"
    return ""


def _mismatch(ours: Topic, theirs: list[Endpoint], we_publish: bool) -> str | None:
    """Why none of their endpoints can connect to ours, if none can."""
    verb = "subscribed to" if we_publish else "published"
    of_our_type = [endpoint for endpoint in theirs if endpoint.type == ours.type]
    if not of_our_type:
        return f"is {verb} as {theirs[0].type}, not {ours.type}; choose or write a profile with that type"
    clashes = []
    for endpoint in of_our_type:
        offer, request = (ours, endpoint) if we_publish else (endpoint, ours)
        if (offer.reliability, request.reliability) == ("best_effort", "reliable"):
            clashes.append(f"reliability: {endpoint.reliability}")
        elif (offer.durability, request.durability) == ("volatile", "transient_local"):
            clashes.append(f"durability: {endpoint.durability}")
        else:
            return None
    return f"is {verb} with incompatible QoS; set '{clashes[0]}' for it in the profile or the roster"
