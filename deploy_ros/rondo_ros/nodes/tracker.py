"""The simulator node's side of motion capture, and of the poses that robots share."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from geometry_msgs.msg import TransformStamped

from rondo_ros.config.deployment import PoseSource
from rondo_ros.config.mocap import ARRAYS, NAMED_POSES, RIGID_BODIES
from rondo_ros.inputs.rotations import Transform
from rondo_ros.inputs.sightings import pose_of
from rondo_ros.nodes import topics
from rondo_ros.nodes.node import RondoNode
from rondo_ros.nodes.sim_publisher import SimPublisher, ros_time


class Tracker:
    """An array has one stamp, the time at which it is sent, so it hides how late its poses are, as a real one does."""

    def __init__(self, node: RondoNode, others: Collection[str]) -> None:
        """The `others` are topics that the robots' own drivers publish."""
        self._sources = {
            name: each for name, each in node.deployment.pose_sources().items() if each.topic not in others
        }
        self._frame = node.deployment.roster.mocap.frame or "world"
        self._bodies: dict[str, list[str]] = defaultdict(list)
        """By topic."""
        for name, source in self._sources.items():
            self._bodies[source.topic].append(name)
        self._outlets = {
            topic: SimPublisher(node, topic, self._sources[first].settings)
            for topic, (first, *_) in self._bodies.items()
        }
        self._last_seen: dict[str, Transform] = {}

    def send(self, elapsed: float, now: float, seen: Mapping[str, tuple[float, Transform]]) -> None:
        """`seen` has the stamp and the pose in the arena of each body that is not hidden."""
        for topic, outlet in self._outlets.items():
            if not outlet.due(elapsed):
                continue
            names = self._bodies[topic]
            source = self._sources[names[0]]
            if source.settings.type in ARRAYS:
                poses = {self._sources[name].body: seen[name][1] for name in names if name in seen}
                outlet.send(now, self._array(outlet.blank(), source.settings.type, now, poses))
            elif names[0] in seen:
                (stamp, pose), message = seen[names[0]], outlet.blank()
                write_pose(pose, source, self._frame, message)
                outlet.send(stamp, message)

    def _array(self, message: Any, kind: str, now: float, poses: dict[str, Transform]) -> Any:
        if kind == NAMED_POSES:
            entry = topics.interface(NAMED_POSES.removesuffix("Array"), "mocap")
            message.header.frame_id = self._frame
            message.poses = [_posed(entry(name=body), pose) for body, pose in poses.items()]
        elif kind == RIGID_BODIES:  # Its driver repeats a hidden body.
            entry = topics.interface("mocap4r2_msgs/msg/RigidBody", "mocap")
            self._last_seen |= poses
            message.header.frame_id = self._frame
            message.rigidbodies = [_posed(entry(rigid_body_name=body), pose) for body, pose in self._last_seen.items()]
        else:
            for body, pose in poses.items():
                link = TransformStamped(child_frame_id=body)
                link.header.stamp, link.header.frame_id = ros_time(now), self._frame
                _write(pose, link.transform.translation, link.transform.rotation)
                message.transforms.append(link)
        return message


def write_pose(pose: Transform, source: PoseSource, frame: str, message: Any) -> None:
    """`pose` is in the arena's frame, whose name is `frame`."""
    message.header.frame_id = "odom" if source.own_frame else frame
    pose = Transform.planar(*source.origin).inverse() @ pose
    if hasattr(message, "point"):
        message.point.x, message.point.y, message.point.z = pose.position
    else:
        _write(pose, pose_of(message).position, pose_of(message).orientation)


def _posed(entry: Any, pose: Transform) -> Any:
    _write(pose, entry.pose.position, entry.pose.orientation)
    return entry


def _write(pose: Transform, point: Any, quaternion: Any) -> None:
    point.x, point.y, point.z = pose.position
    quaternion.w, quaternion.x, quaternion.y, quaternion.z = pose.orientation
