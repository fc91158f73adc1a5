"""Motion capture as its drivers publish it: a topic for each body, or one message with every body by name."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from pydantic import Field, model_validator

from rondo_core.profile import Feed
from rondo_core.ros_names import TopicName
from rondo_core.settings import suggest

POSE = "geometry_msgs/msg/PoseStamped"
NAMED_POSES = "motion_capture_tracking_interfaces/msg/NamedPoseArray"
RIGID_BODIES = "mocap4r2_msgs/msg/RigidBodies"
TF = "tf2_msgs/msg/TFMessage"
PoseType = Literal[
    "geometry_msgs/msg/PoseStamped",
    "nav_msgs/msg/Odometry",
    "motion_capture_tracking_interfaces/msg/NamedPoseArray",
    "mocap4r2_msgs/msg/RigidBodies",
    "tf2_msgs/msg/TFMessage",
]
DRIVERS = {
    "vrpn_mocap": {"topic": "/vrpn_mocap/{name}/pose", "type": POSE},
    "motion_capture_tracking": {"topic": "/poses", "type": NAMED_POSES},
    "mocap4r2": {"topic": "/rigid_bodies", "type": RIGID_BODIES},
    "tf": {"topic": "/tf", "type": TF},
}
"""Where each publishes by default."""


class Pose(NamedTuple):
    position: Any
    orientation: Any


class StampedPose(NamedTuple):
    """One body of an array, with the fields of a PoseStamped."""

    header: Any
    pose: Pose


def _named_poses(message: Any) -> Iterator[tuple[str, StampedPose]]:
    return ((each.name, StampedPose(message.header, each.pose)) for each in message.poses)


def _rigid_bodies(message: Any) -> Iterator[tuple[str, StampedPose]]:
    return ((each.rigid_body_name, StampedPose(message.header, each.pose)) for each in message.rigidbodies)


def _transforms(message: Any) -> Iterator[tuple[str, StampedPose]]:
    for each in message.transforms:
        pose = Pose(each.transform.translation, each.transform.rotation)
        yield each.child_frame_id.lstrip("/"), StampedPose(each.header, pose)


ARRAYS: dict[str, Callable[[Any], Iterator[tuple[str, StampedPose]]]] = {
    NAMED_POSES: _named_poses,
    RIGID_BODIES: _rigid_bodies,
    TF: _transforms,
}
"""For each type that carries many bodies: from a message to their names and poses."""


class MocapTopic(Feed):
    """A source of tracked poses. One of the `ARRAYS` needs no `topic` if its driver has the usual one."""

    topic: TopicName = DRIVERS["vrpn_mocap"]["topic"]
    reliability: Literal["reliable", "best_effort"] = "best_effort"
    rate: float = Field(50.0, gt=0, le=10_000)
    noiseless: bool = False
    """It may give the very same pose twice without having lost the body, as another simulator does."""

    @model_validator(mode="before")
    @classmethod
    def _usual_topic(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        usual = next((each for each in DRIVERS.values() if each["type"] == values.get("type")), {})
        return usual | values


class Mocap(MocapTopic):
    """The roster's `mocap`."""

    type: PoseType = "geometry_msgs/msg/PoseStamped"
    frame: str | None = Field(None, min_length=1)
    """The `frame_id` of the arena. Poses in any other frame then need a static transform to it."""


def by_driver(value: Any) -> Any:
    """A driver's bare name stands for its topic and type."""
    if not isinstance(value, str):
        return value
    if value not in DRIVERS:
        raise ValueError(f"'{value}' is no driver that Rondo knows; {suggest(value, DRIVERS)}")
    return DRIVERS[value]
