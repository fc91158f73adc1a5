"""What a bag's topics mean, according to a hardware profile and a roster."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rondo_core.camera import IMAGE
from rondo_core.errors import RondoError
from rondo_core.profile import Profile, Topic, read_profile
from rondo_core.rules import BALL
from rondo_replay.match.specs import Specs, read_specs
from rondo_ros.config.deployment import ARENA_POSE, locate_profile
from rondo_ros.config.mocap import ARRAYS, POSE, Mocap
from rondo_ros.config.roster import RESERVED, Roster, read_roster

COMMAND, OWN_POSE, TRACKED, DECISION, ENTRANT = "/command", "/odometry", "/tracked", "decision", "entrant"
REFEREE, CLOCK = "/match/state", "/clock"
"""The roles of topics, beside the names of readings."""
STRING = "std_msgs/msg/String"
MOCAP = Mocap()
NAMELESS = "robot"
"""What a robot is called whose driver has no namespace, unless it can only be one robot that has a name."""


class Wire(NamedTuple):
    body: str
    role: str
    type: str
    settings: Topic | None = None


class Wiring:
    def __init__(self, profile: str | None, roster: Path | None, specs: Specs | None = None) -> None:
        self.specs = specs or read_specs()
        self.roster: Roster | None = read_roster(roster) if roster else None
        self.roster_path = roster
        self.members = {robot.name: robot for robot in self.roster.robots} if self.roster else {}
        folder = roster.parent if roster else Path()
        choices = {name: robot.profile for name, robot in self.members.items() if robot.profile and not profile}
        self._own = {name: _read(choice, folder) for name, choice in choices.items()}
        if profile:
            self._common = _read(profile, Path())
        elif self.roster and (choice := self.roster.profile or next(iter(choices.values()), None)):
            self._common = _read(choice, folder)
        else:
            raise RondoError(f"{roster} has no 'profile'; name the robots' hardware profile with --profile")
        self.nameless = self.roster.blue[0].name if self.roster and len(self.roster.blue) == 1 else NAMELESS

    def profile(self, robot: str) -> Profile:
        return self._own.get(robot, self._common)

    def wires(self, topic: str) -> list[Wire]:
        """All that a topic carries. An IMU's has two readings."""
        if topic in (REFEREE, CLOCK):
            return [Wire("", topic, STRING if topic == REFEREE else "rosgraph_msgs/msg/Clock")]
        words = topic.strip("/").split("/")
        for body, settings, name in self._rigid_bodies(words):
            if settings.resolve(name) == topic:
                return [Wire(body, TRACKED, settings.type, settings)]
        if len(words) == 2 and words[1] in (DECISION, ENTRANT):
            return [Wire(words[0], words[1], STRING)] if words[0] in self.members or not self.roster else []
        bare = [wire for wire in self._topics(self.nameless) if wire.settings and _bare(wire.settings) == topic]
        if bare and (not self.roster or self.nameless in self.members):
            return bare
        robots = (word for word in dict.fromkeys(words) if word in self.members or not self.roster)
        return [wire for robot in robots for wire in self._topics(robot) if topic == _namespaced(wire)]

    def is_array(self, topic: str, kind: str) -> bool:
        """Whether it carries motion capture's bodies by name. Without a roster, every topic of such a type does."""
        sources = {(settings.topic, settings.type) for _, settings, _ in self._rigid_bodies([])}
        return kind in ARRAYS and (not self.roster or (topic, kind) in sources)

    def in_array(self, topic: str, kind: str, name: str) -> Wire | None:
        """What the rigid body of that name is, on a topic that `is_array`."""
        if not self.roster:
            return Wire(name, TRACKED, kind, MOCAP) if name else None
        bodies = (each for each in self._rigid_bodies([]) if (each[1].topic, each[2]) == (topic, name))
        return next((Wire(body, TRACKED, kind, settings) for body, settings, _ in bodies), None)

    def expected(self, robot: str, role: str) -> str:
        """The topic that would have had that role."""
        wire = next(wire for wire in self._topics(robot) if wire.role == role)
        assert wire.settings
        return _bare(wire.settings) if robot == NAMELESS else _namespaced(wire)

    def _topics(self, robot: str) -> list[Wire]:
        profile = self.profile(robot)
        topics: list[tuple[str, Topic | None]] = [(COMMAND, profile.command), (OWN_POSE, profile.pose)]
        topics += [(ARENA_POSE, Topic(topic=ARENA_POSE, type=POSE)), *profile.readings.items()]
        if camera := profile.camera:
            if self.roster and robot in self.members:
                camera = self.roster.camera_of(robot, camera)
            names = dict.fromkeys([camera.topic, *(topic.lstrip("/") for topic in camera.other_topics)])
            raw = [camera.model_copy(update={"topic": topic}) for topic in names]
            topics += [(IMAGE, each) for each in dict.fromkeys([*raw, *(each.compressed() for each in raw)])]
        return [Wire(robot, role, settings.type, settings) for role, settings in topics if settings]

    def _rigid_bodies(self, words: list[str]) -> Iterator[tuple[str, Topic, str]]:
        """Each one's name in the match, its topic, and its name there. Without a roster, any word may be one."""
        if not (roster := self.roster):
            yield from ((word, MOCAP, word) for word in words)
            return
        yield BALL, roster.ball, roster.ball.mocap
        yield from ((name, roster.mocap, each.mocap or name) for name, each in self.members.items() if not each.start)
        for number, obstacle in enumerate(roster.obstacles, 1):
            if obstacle.mocap:
                yield f"obstacle{number}", roster.mocap, obstacle.mocap


def is_robot(body: str) -> bool:
    return bool(body) and body != BALL and not RESERVED.fullmatch(body)


def _bare(settings: Topic) -> str:
    return f"/{settings.topic.lstrip('/')}"


def _namespaced(wire: Wire) -> str:
    """A driver's absolute topic is remapped when there are several robots."""
    assert wire.settings
    resolved = wire.settings.resolve(wire.body)
    return f"/{wire.body}{resolved}" if resolved == _bare(wire.settings) else resolved


def _read(choice: str, folder: Path) -> Profile:
    return read_profile(locate_profile(choice, folder))
