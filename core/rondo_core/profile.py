"""A hardware profile: which topics a robot's driver speaks, and what their fields mean."""

import re
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import Field, field_validator, model_validator

from rondo_core.angles import Yaw
from rondo_core.code_names import CodeName, anchored_code
from rondo_core.motors import EACH, MOTOR_PATH, Call, Motors
from rondo_core.ros_names import FieldPath, MessageType, ServiceType, TopicName, resolve
from rondo_core.settings import Settings, read_settings

OFFSET = "offset"
JOINT_STATE = ("position", "velocity", "effort")


def _namespaced(pattern: str) -> str:
    return pattern if "{name}" in pattern else pattern.lstrip("/")


class Topic(Settings):
    topic: TopicName
    """Under the robot's namespace, unless it starts with a slash. `{name}` stands for the robot's name."""
    type: MessageType
    reliability: Literal["reliable", "best_effort"] = "reliable"
    durability: Literal["volatile", "transient_local"] = "volatile"

    def resolve(self, name: str) -> str:
        return resolve(self.topic, name)


TopicT = TypeVar("TopicT", bound=Topic)


class Channel(Topic):
    """A topic that carries one of a policy's inputs or outputs."""

    fields: dict[FieldPath, dict[str, float]] = Field(default_factory=dict)
    """Each field of the message, as a weighted sum of the policy's columns plus an optional `offset`.

    That covers a sign, a unit, a joint's zero and two wheels that make a twist, in both directions.
    """
    joints: str | None = None
    """Where each column is, but for those that `fields` uses.

    That is an array of a JointState, which has it under its own name, or a path such as `motor_state[].q`.
    """
    order: tuple[str, ...] = ()
    """For such a path: the joints in the array's order. By default those of the profile's `motors`."""

    @property
    def indexed(self) -> bool:
        """Whether its joints are known by their places, and not by their names."""
        return EACH in (self.joints or "")

    def layout(self, columns: tuple[str, ...]) -> dict[str, dict[str, float]]:
        """`fields`, with `joints` written out for a policy's columns."""
        used = {column for terms in self.fields.values() for column in terms}
        named = {self._place(column): {column: 1.0} for column in columns if self.joints and column not in used}
        return named | self.fields

    def _place(self, joint: str) -> str:
        assert self.joints
        return self.joints.replace(EACH, f"[{self.order.index(joint)}]") if self.indexed else f"{self.joints}[{joint}]"

    @field_validator("joints")
    @classmethod
    def _is_an_array(cls, joints: str | None) -> str | None:
        if joints and joints not in JOINT_STATE and not re.fullmatch(MOTOR_PATH, joints, re.ASCII):
            raise ValueError(f"'{joints}' should be {', '.join(JOINT_STATE)}, or a path such as motor_state[].q")
        return joints

    @model_validator(mode="after")
    def _carries_something(self) -> "Channel":
        if not (self.fields or self.joints):
            raise ValueError("needs 'fields', or 'joints' to match them by name")
        return self


class Feed(Topic):
    """A topic that Rondo listens to."""

    rate: float = Field(gt=0, le=10_000)
    """At which it is published, in Hz."""


class Sensor(Channel, Feed):
    """A reading from the robot's driver."""


class PoseTopic(Feed):
    type: Literal["geometry_msgs/msg/PoseStamped", "nav_msgs/msg/Odometry"]
    noiseless: bool = False
    """It may give the very same pose twice without having lost the body, as another simulator does."""


class GoalTopic(Topic):
    topic: TopicName = "goal_pose"
    type: Literal["geometry_msgs/msg/PoseStamped"] = "geometry_msgs/msg/PoseStamped"


class ImuTopic(Feed):
    type: Literal["sensor_msgs/msg/Imu"] = "sensor_msgs/msg/Imu"


class CameraTopic(Feed):
    type: Literal["sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"]
    noiseless: bool = False
    """It may give the very same picture twice without being frozen, as another simulator's camera does."""
    swap_red_blue: bool = False
    """Its pictures say RGB and hold BGR, or the other way round."""
    other_topics: tuple[TopicName, ...] = ()
    """Where other drivers of the same camera publish. Rondo reads whichever of them is there."""

    def compressed(self) -> "CameraTopic":
        """The same camera, where image_transport publishes it compressed."""
        kind = "sensor_msgs/msg/CompressedImage"
        if self.type == kind:
            return self
        topic, *others = (f"{each}/compressed" for each in (self.topic, *self.other_topics))
        return self.model_copy(update={"topic": topic, "other_topics": tuple(others), "type": kind})

    def resolve_others(self, name: str, alone: bool) -> list[str]:
        """A topic that does not name the robot could be any robot's camera, unless it is `alone`."""
        own = (each for each in self.other_topics if alone or "{name}" in each or not each.startswith("/"))
        return [resolve(each, name) for each in own]


class ScanTopic(Feed):
    topic: TopicName = "scan"
    type: Literal["sensor_msgs/msg/LaserScan"] = "sensor_msgs/msg/LaserScan"
    reliability: Literal["reliable", "best_effort"] = "best_effort"
    rate: float = Field(5, ge=1, le=100)
    mount: tuple[float, float, Yaw] | None = None
    """x, y and yaw on the robot, for when no static transform places the scan's frame."""
    range_min: float = Field(0.0, ge=0, le=10)
    """Nearer returns are errors or the robot's own parts, whatever the messages claim. In metres."""
    stamp: Literal["first", "last"] = "first"
    """The beam at which a scan is stamped."""
    reversed: bool = False
    """The last of a message's ranges was taken first."""
    noiseless: bool = False
    """It may give the very same scan twice without being frozen, as another simulator's lidar does."""


class Enable(Topic):
    """A message that makes a driver take commands."""

    type: Literal["std_msgs/msg/String"]
    data: str


class Override(Topic):
    """A topic on which an operator takes the robot over."""

    unless: dict[str, str] = Field(default_factory=dict)
    """A message is no takeover if each of these fields holds just this text, alone or throughout a list."""
    optional: bool = False
    """It is left out where its type is not installed."""

    def harmless(self, message: Any) -> bool:
        fields = [(getattr(message, field), text) for field, text in self.unless.items()]
        return bool(fields) and all(value in (text, [text] * len(value)) for value, text in fields)


class Service(Settings):
    """A call that Rondo makes to a driver."""

    service: TopicName
    """Named as a topic is."""
    type: ServiceType
    request: dict[FieldPath, bool | int | float] = Field(default_factory=dict)
    duration: FieldPath | None = None
    """The request's field, a Duration, that is given the time that a landing should take."""

    def resolve(self, name: str) -> str:
        return resolve(self.service, name)


Stop = Literal["land", "release", "emergency"]


class FlightServices(Settings):
    """A drone flies on a stream of velocities, and lands by itself."""

    arm: Service | None = None
    """Lets the motors run. It is called before each take-off."""
    land: Service
    """Plans a landing, which ends with the motors off. Any later velocity cancels it."""
    release: Service
    """Says that no more velocities will come, so that the landing takes their place."""
    emergency: Service = Service(service="emergency", type="std_srvs/srv/Empty")
    """An operator's, which cuts the motors. The driver need not have it."""
    broadcast: TopicName | None = "/all"
    """The namespace in which the driver has the same services for all its drones at once."""

    @property
    def services(self) -> dict[str, Service]:
        """Those that Rondo needs."""
        return {key: service for key in ("arm", "land", "release") if (service := getattr(self, key))}

    @property
    def stops(self) -> list[tuple[Stop, Service]]:
        """Those with which an operator ends a flight."""
        keys: tuple[Stop, ...] = ("land", "release", "emergency")
        return [(key, service) for key in keys for service in self.with_broadcast(getattr(self, key))]

    def with_broadcast(self, service: Service) -> list[Service]:
        """One drone's service, and the same for all drones."""
        if not self.broadcast:
            return [service]
        name = f"{self.broadcast}/{service.service.rpartition('/')[2]}"
        return [service, service.model_copy(update={"service": name})]


class Profile(Settings):
    format_version: Literal[1] = 1
    robot: str
    """The robot that a policy must have been trained for."""
    command: Channel
    readings: dict[str, Sensor] = Field(default_factory=dict)
    """By the name of the policy's input."""
    pose: PoseTopic | None = None
    """The robot's own estimate of where it is, from where it started. It is used without motion capture."""
    imu: ImuTopic | None = None
    """On wheels: an IMU whose z is up. Poses are checked against it, and it tells when the robot has tipped."""
    camera: CameraTopic | None = None
    """Only a policy that trained with a camera listens to it."""
    scan: ScanTopic | None = ScanTopic()
    """On wheels: a lidar, which the collision monitor uses if it is there."""
    twist: Channel | None = None
    """Where a walker is told how to walk, by a joystick or a planner."""
    goal: GoalTopic = GoalTopic()
    """Where a robot that navigates is told where to go."""
    enable: Enable | None = None
    """Sent each time that the robot is armed."""
    overrides: tuple[Override, ...] = ()
    """Where else an operator can take the robot over, beside `command` and `enable`."""
    unloaded: tuple[str, ...] = ()
    """The joints that bear none of a standing humanoid's weight, which the excitation routine moves freely."""
    flight: FlightServices | None = None
    """For a drone. Its `command` then has the columns x, y and z: a velocity in the frame of its `pose`."""
    motors: Motors | None = None
    """For a robot on legs whose commands carry gains."""
    platform: CodeName | None = None
    """A lab's own way to arm, command and stop it. Only the robot's nodes, and their launch, import it."""

    @model_validator(mode="after")
    def _arrays_have_an_order(self) -> "Profile":
        channels = {"command": self.command, **{f"readings.{key}": each for key, each in self.readings.items()}}
        for key, channel in channels.items():
            if channel.indexed and not (channel.order or self.motors):
                raise ValueError(f"{key} has an array of joints, and needs their 'order', or 'motors' to give it")
        for key in ("command", "readings.joint_angles") if self.motors else ():
            if key not in channels or not channels[key].indexed:
                raise ValueError(f"with 'motors', {key} needs 'joints' with a path such as motor_state[].q")
        if self.motors and self.command.order:
            raise ValueError("with 'motors', the command's order is that of motors.joints; leave command.order out")
        return self

    def with_order(self) -> "Profile":
        """With the motors' order in each array that has none of its own."""
        if not (motors := self.motors):
            return self

        def ordered(channel: Channel) -> Channel:
            return channel.model_copy(update={"order": channel.order or motors.names}) if channel.indexed else channel

        readings = {key: ordered(each) for key, each in self.readings.items()}
        return self.model_copy(update={"command": ordered(self.command), "readings": readings})

    @property
    def operator_topics(self) -> list[Override]:
        """All on which a message that is not Rondo's makes the policy give way."""
        keys = set(Topic.model_fields)
        # Commands to motors come too fast for receipts, so their driver tells its own from others'.
        own = [] if self.motors else [Override(**self.command.model_dump(include=keys))]
        if self.enable:
            own.append(Override(**self.enable.model_dump(include=keys), unless={"data": self.enable.data}))
        return [*own, *self.overrides]

    def namespaced(self) -> "Profile":
        """For a driver whose absolute topics have been remapped, from /a/b to /<robot>/a/b."""

        def moved(each: TopicT) -> TopicT:
            return each.model_copy(update={"topic": _namespaced(each.topic)})

        changes: dict[str, object] = {key: moved(value) for key, value in self if isinstance(value, Topic)}
        changes["readings"] = {key: moved(each) for key, each in self.readings.items()}
        changes["overrides"] = tuple(map(moved, self.overrides))
        if self.flight:
            services = [(key, each) for key, each in self.flight if isinstance(each, Service)]
            calls = {key: each.model_copy(update={"service": _namespaced(each.service)}) for key, each in services}
            changes["flight"] = self.flight.model_copy(update=calls)
        if self.motors:
            lists = {key: tuple(map(_moved_call, getattr(self.motors, key))) for key in ("take", "release")}
            changes["motors"] = self.motors.model_copy(update=lists)
        return self.model_copy(update=changes)


def _moved_call(call: Call) -> Call:
    reply = call.reply and call.reply.model_copy(update={"topic": _namespaced(call.reply.topic)})
    return call.model_copy(update={"service" if call.service else "topic": _namespaced(call.name), "reply": reply})


def read_profile(path: Path) -> Profile:
    profile = read_settings(Profile, path).with_order()
    return profile.model_copy(update={"platform": profile.platform and anchored_code(profile.platform, path.parent)})
