"""The part of a hardware profile that describes a low-level interface: an array of motors that take gains."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from rondo_core.ros_names import FieldPath, MessageType, TopicName, matching
from rondo_core.settings import Settings

EACH = "[]"
"""In a field's path, it stands for each motor's place in an array."""
MOTOR_PATH = r"(\w+\.)*\w+\[\](\.\w+)*"
MotorPath = Annotated[str, matching(MOTOR_PATH, "a field of each motor in an array, such as motor_cmd[].kp or kp[]")]
FixedPath = Annotated[str, matching(r"(\w+(\[\d*\])?\.)*\w+(\[\d*\])?", "a field, such as head[0] or motor_cmd[].mode")]
CallType = Annotated[str, matching(r"\w+/(srv|msg)/\w+", "a service's or a message's type, such as std_srvs/srv/Empty")]
Value = bool | int | float | str


class Motor(Settings):
    name: str
    """Of its joint, as policies have it."""
    stiffness: PositiveFloat
    damping: NonNegativeFloat
    """In Nm/rad and Nm s/rad. They hold it whenever no policy moves it."""


class Checksum(Settings):
    """Of the command as a C struct, padded and little-endian, up to the checksum's own field."""

    field: str
    algorithm: Literal["crc32", "crc32_mpeg2_words"]
    """zlib's; or CRC-32/MPEG-2 over 32-bit words, each from its top bit, as an STM32's hardware has it."""


class StopButton(Settings):
    """A button of the vendor's remote control, in the message of the joint angles."""

    field: FieldPath
    mask: int = Field(1, gt=0)
    """It is pressed if the field has any of these bits."""


class Reply(Settings):
    """Where a request that is published gets its answer."""

    topic: TopicName
    type: MessageType
    id: FieldPath
    """An integer in both the request and its answer, which pairs them."""


class Call(Settings):
    """A request to the robot's own software: to a `service`, or on a `topic`."""

    service: TopicName | None = None
    topic: TopicName | None = None
    type: CallType
    request: dict[FieldPath, Value] = Field(default_factory=dict)
    reply: Reply | None = None
    """For a `topic`. Without it, no answer is waited for."""
    expect: dict[FieldPath, Value] = Field(default_factory=dict)
    """What the answer must hold. A path may go on into a string of JSON."""
    wait: float = Field(0.0, ge=0, le=5)
    """Seconds to wait afterwards, for a robot that has to move first."""

    @property
    def name(self) -> str:
        return self.service or self.topic or ""

    @property
    def answered(self) -> bool:
        return bool(self.service or self.reply)

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> "Call":
        if bool(self.service) == bool(self.topic):
            raise ValueError("needs either 'service' or 'topic'")
        if ("/srv/" in self.type) != bool(self.service):
            raise ValueError(f"type should be a {'service' if self.service else 'message'} type, not {self.type}")
        if self.service and self.reply:
            raise ValueError("a service has an answer of its own; leave 'reply' out")
        if self.expect and not self.answered:
            raise ValueError("'expect' needs a 'reply' to look in")
        return self


class Motors(Settings):
    """Each command gives every motor a target and the gains of its PD controller. Motors keep the last for ever."""

    joints: tuple[Motor, ...] = Field(min_length=1, max_length=100)
    """In the order of the robot's arrays."""
    stiffness: MotorPath
    damping: MotorPath
    """Where the gains go in a command."""
    stop_damping: PositiveFloat
    """A stop is no stiffness and this damping, in Nm s/rad."""
    rate: float | None = Field(None, gt=0, le=2000)
    """At which the last command is repeated between control steps, in Hz."""
    fixed: dict[FixedPath, Value] = Field(default_factory=dict)
    """Fields that are the same in every command."""
    echo: dict[FieldPath, FieldPath] = Field(default_factory=dict)
    """Fields of the command, each with the field of the joint angles' message that it is copied from."""
    checksum: Checksum | None = None
    stop_button: StopButton | None = None
    hold_first: bool = False
    """Commands that hold the measured angles go out before `take`. Otherwise none does until it has succeeded."""
    take: tuple[Call, ...] = ()
    """Made in turn on arming, so that the robot obeys commands."""
    release: tuple[Call, ...] = ()
    """Made in turn after a stop."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(motor.name for motor in self.joints)

    @model_validator(mode="after")
    def _names_differ(self) -> "Motors":
        for name in (name for name in self.names if self.names.count(name) > 1):
            raise ValueError(f"joints has '{name}' twice; name each motor once")
        return self
