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
| `/robots/poses`           | geometry_msgs/PoseArray           |
| `/obstacles/poses`        | geometry_msgs/PoseArray           |
| `/beliefs`                | std_msgs/Float32MultiArray        |
| `/events`                 | std_msgs/String, holding JSON     |

The messages of one control step share one log time, and the command comes last: `joint_targets` from a robot
whose entry names joints, and `cmd_vel` from any other. A simulated swarm has the two arrays of poses in place of
each body's own, and no readings or commands.

In the file, every topic is under `NAMESPACE`. `ros2 bag play` publishes each under the name that it was logged with,
and a robot's driver would obey `/<robot>/cmd_vel`. Version 1 had the bare names.
"""

from functools import cache
from typing import Annotated, Any, Final, Literal

from pydantic import Field
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from rondo_core.arena import Arena
from rondo_core.games.registry import Rules
from rondo_core.log.scenery import SceneryRecord
from rondo_core.rules import MOST_TOLD, Cause, Team
from rondo_core.settings import Settings

LIBRARY = METADATA_NAME = "rondo"
VERSION: Final = 2
NAMESPACE = "/rondo_log"
ARENA_FRAME = "arena"
EVENTS_TOPIC = "/events"
BELIEFS_TOPIC = "/beliefs"
BELIEF_COLUMNS = ("x", "y", "xx", "xy", "yy", "log_det", "seen")
"""Of a target: its estimated position, that position's covariance, the log det of the filter's whole covariance,
and 1 if a sensor has just measured it."""

SWARM_ROBOTS = 64
"""A match with more robots than this, both teams together, is a swarm."""
MAX_TEAM = 1000
"""The largest that is replayed."""
MAX_ARRAYED_POSES = 10_000_000
"""The most that are read from one log. They compress so well that a file's size says little of the memory needed."""
Group = Literal["robots", "obstacles"]

POSE = "geometry_msgs/msg/PoseStamped"
POSES = "geometry_msgs/msg/PoseArray"
READING = "std_msgs/msg/Float32MultiArray"
FRAME = "sensor_msgs/msg/Image"
GUARD = "diagnostic_msgs/msg/DiagnosticStatus"
COMMAND = "geometry_msgs/msg/TwistStamped"
JOINTS = "sensor_msgs/msg/JointState"
EVENT = "std_msgs/msg/String"

Winner = Team | Literal["draw", "nobody"]
"""`nobody` wins where a robot or a team that plays alone fails."""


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
    """The name of the robot that it is, such as `op3`."""
    joints: tuple[str, ...] = ()
    """The joints that its command holds targets for, in that order. Empty if its command is a twist."""
    holonomic: bool = False
    """Whether its command is a velocity, `linear_x` and `linear_y`, in place of `linear_x` and `angular_z`."""


class MatchInfo(Settings):
    """The JSON that opens a log, in the metadata record `rondo`."""

    format_version: Literal[1, 2] = VERSION
    source: Literal["simulation", "ros"]
    game: Rules
    rules_graph: str = ""
    """As in a policy file."""
    arena: Arena
    """Its obstacles' poses are logged under `Arena.obstacle_names`, and a ball's under `ball`."""
    robots: tuple[Entrant, ...]
    control_rate: float = Field(gt=0)
    recipe: dict[str, Any] = Field(default_factory=dict)
    seed: int | None = None

    @property
    def namespace(self) -> str:
        """What the log's topics begin with."""
        return "" if self.format_version == 1 else NAMESPACE

    @property
    def swarm(self) -> bool:
        return len(self.robots) > SWARM_ROBOTS

    def members(self, group: Group) -> list[str]:
        """The bodies in an array of poses, in its order."""
        return [robot.name for robot in self.robots] if group == "robots" else self.arena.obstacle_names


class Event(Settings):
    """An episode runs from a `start` to an `end`. A log may hold many. In soccer each `start` is a kick-off."""

    kind: Literal["start", "capture", "failure", "goal", "restart", "memory", "destination", "end"]
    robots: tuple[str, ...] = ()
    """For a capture: the pursuer, then the evader. For a failure: those that stopped for good."""
    team: Team | None = None
    """For a goal: who it counts for."""
    spot: tuple[float, float] | None = None
    """For a restart: where the ball is to be put, in the arena's frame. For a destination: the robot's new goal."""
    cause: Cause = Field("stuck", exclude_if=lambda cause: cause == "stuck")
    """For a restart."""
    scenery: SceneryRecord | None = Field(None, exclude_if=lambda scenery: scenery is None)
    """For the start of a simulated episode with cameras."""
    changed_ends: bool = Field(False, exclude_if=lambda changed: not changed)
    """For a start under a GameController: blue attacks −x."""
    winner: Winner | None = None
    """For an end; None if the episode was stopped before it was decided."""
    values: tuple[float, ...] = Field((), max_length=MOST_TOLD, exclude_if=lambda values: not values)
    """For a memory: that of a lab's game which draws random numbers, from now on."""


@cache
def typestore() -> Typestore:
    return get_typestore(Stores.ROS2_JAZZY)
