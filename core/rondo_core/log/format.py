"""What a match log holds, and under which topics.

| Topic                     | Type                              |
|---------------------------|-----------------------------------|
| `/<body>/pose`            | geometry_msgs/PoseStamped         |
| `/<robot>/joint_states`   | sensor_msgs/JointState            |
| `/<robot>/readings/<name>`| std_msgs/Float32MultiArray        |
| `/<robot>/readings/image` | sensor_msgs/Image, in rgb8        |
| `/<robot>/guard`          | diagnostic_msgs/DiagnosticStatus  |
| `/<robot>/cmd_vel`        | geometry_msgs/TwistStamped        |
| `/<robot>/joint_targets`  | sensor_msgs/JointState            |
| `/events`                 | std_msgs/String, holding JSON     |

The messages of one control step share one log time, and the command comes last: `joint_targets` from a robot
whose entry names joints, and `cmd_vel` from any other.
"""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from rondo_core.arena import Arena
from rondo_core.rules import Rules, Team
from rondo_core.settings import Settings

METADATA_NAME = "rondo"
ARENA_FRAME = "arena"
EVENTS_TOPIC = "/events"

POSE = "geometry_msgs/msg/PoseStamped"
READING = "std_msgs/msg/Float32MultiArray"
FRAME = "sensor_msgs/msg/Image"
GUARD = "diagnostic_msgs/msg/DiagnosticStatus"
COMMAND = "geometry_msgs/msg/TwistStamped"
JOINTS = "sensor_msgs/msg/JointState"
EVENT = "std_msgs/msg/String"

Winner = Team | Literal["draw", "nobody"]
"""`nobody` wins where a robot that plays alone fails."""


class Entrant(Settings):
    """One robot in a match."""

    name: str
    team: Annotated[int, Field(ge=0, le=1)]
    """0 is blue, 1 is red."""
    radius: float = Field(gt=0)
    player: str = ""
    """What drove it: a policy's file name, or `scripted`."""
    policy_sha256: str | None = None
    model: str = ""
    """The shipped robot that it is, such as `op3`."""
    joints: tuple[str, ...] = ()
    """The joints that its command holds targets for, in that order. Empty if its command is a twist."""
    holonomic: bool = False
    """Whether its command is a velocity, `linear_x` and `linear_y`, in place of `linear_x` and `angular_z`."""


class MatchInfo(Settings):
    """The JSON that opens a log, in the metadata record `rondo`."""

    format_version: Literal[1] = 1
    source: Literal["simulation", "ros"]
    game: Rules
    arena: Arena
    """Its obstacles' poses are logged under `Arena.obstacle_names`, and a ball's under `ball`."""
    robots: tuple[Entrant, ...]
    control_rate: float = Field(gt=0)
    recipe: dict[str, Any] = Field(default_factory=dict)
    seed: int | None = None


class Event(Settings):
    """An episode runs from a `start` to an `end`. A log may hold many. In soccer each `start` is a kick-off."""

    kind: Literal["start", "capture", "failure", "goal", "restart", "end"]
    robots: tuple[str, ...] = ()
    """For a capture: the pursuer, then the evader. For a failure: those that stopped for good."""
    team: Team | None = None
    """For a goal: who it counts for."""
    spot: tuple[float, float] | None = None
    """For a restart of stuck play: where the ball is to be put, in the arena's frame."""
    winner: Winner | None = None
    """For an end; None if the episode was stopped before it was decided."""


@cache
def typestore() -> Typestore:
    return get_typestore(Stores.ROS2_JAZZY)
