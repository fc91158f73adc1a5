"""Objects with the fields of ROS messages, for tests that run without ROS."""

import math
from array import array
from types import SimpleNamespace as Message


def header(stamp: float, frame: str = "world") -> Message:
    return Message(stamp=Message(sec=math.floor(stamp), nanosec=round(stamp % 1 * 1e9)), frame_id=frame)


def pose(stamp: float, x: float, y: float, yaw: float = 0.0, z: float = 0.0) -> Message:
    turn = Message(x=0.0, y=0.0, z=math.sin(yaw / 2), w=math.cos(yaw / 2))
    return Message(header=header(stamp), pose=Message(position=Message(x=x, y=y, z=z), orientation=turn))


def spatial_pose(stamp: float, position, orientation=(1.0, 0.0, 0.0, 0.0), frame: str = "world") -> Message:
    return Message(header=header(stamp, frame), pose=_pose(position, orientation))


def odometry(stamp: float, x: float, y: float, yaw: float = 0.0, speed: float = 0.0, turn: float = 0.0) -> Message:
    place = Message(pose=pose(stamp, x, y, yaw).pose)
    return Message(header=header(stamp, "odom"), pose=place, twist=Message(twist=twist(speed, 0.0, turn)))


def named_poses(stamp: float, poses: dict, frame: str = "world") -> Message:
    """`poses` has a position and a quaternion w, x, y, z for each name."""
    entries = [Message(name=name, pose=_pose(*pose)) for name, pose in poses.items()]
    return Message(header=header(stamp, frame), poses=entries)


def rigid_bodies(stamp: float, poses: dict, frame: str = "map") -> Message:
    entries = [Message(rigid_body_name=name, markers=[], pose=_pose(*pose)) for name, pose in poses.items()]
    return Message(header=header(stamp, frame), frame_number=0, rigidbodies=entries)


def transforms(stamp: float, poses: dict, frame: str = "world") -> Message:
    def link(name, pose):
        transform = Message(translation=pose.position, rotation=pose.orientation)
        return Message(header=header(stamp, frame), child_frame_id=name, transform=transform)

    return Message(transforms=[link(name, _pose(*pose)) for name, pose in poses.items()])


def point(stamp: float, x: float, y: float, z: float = 0.05) -> Message:
    return Message(header=header(stamp), point=Message(x=x, y=y, z=z))


def words(stamp: float, language: str, *values: float) -> Message:
    return Message(header=Message(stamp=header(stamp).stamp, frame_id=language), axes=array("f", values))


def image(stamp: float, pixels, encoding: str = "rgb8") -> Message:
    height, width, depth = pixels.shape
    data = array("B", pixels.tobytes())
    return Message(header=header(stamp), encoding=encoding, width=width, height=height, step=width * depth, data=data)


def scan(stamp: float, ranges, first: float = 0.0, step: float | None = None, frame: str = "base_scan", **more):
    angles = {"angle_min": first, "angle_increment": math.tau / len(ranges) if step is None else step}
    others = {"range_min": 0.1, "range_max": 10.0, "time_increment": 0.0} | more
    return Message(header=header(stamp, frame), ranges=array("f", ranges), **angles, **others)


def joints(stamp: float = 0.0, **velocities: float) -> Message:
    return Message(
        header=header(stamp),
        name=list(velocities),
        position=array("d"),
        velocity=array("d", velocities.values()),
    )


def angles(stamp: float, names, positions) -> Message:
    return Message(header=header(stamp), name=list(names), position=array("d", positions))


def imu(stamp: float, gyro=(0.0, 0.0, 0.0), force=(0.0, 0.0, 9.81)) -> Message:
    return Message(header=header(stamp), angular_velocity=_vector(*gyro), linear_acceleration=_vector(*force))


def twist(forward: float, left: float, turn: float) -> Message:
    return Message(linear=_vector(forward, left, 0.0), angular=_vector(0.0, 0.0, turn))


def _pose(position, orientation) -> Message:
    return Message(position=_vector(*position), orientation=Message(**dict(zip("wxyz", orientation, strict=True))))


def _vector(x: float, y: float, z: float) -> Message:
    return Message(x=x, y=y, z=z)
