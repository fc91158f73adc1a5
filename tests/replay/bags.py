"""Bags of a match whose every figure is known, written by rosbags' own writer."""

import math
import shutil
from functools import partial

import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

EPOCH = 1_798_000_000
STORE = get_typestore(Stores.ROS2_JAZZY)
VENDORS_TYPES = {
    "motion_capture_tracking_interfaces/msg/NamedPose": "string name; geometry_msgs/Pose pose",
    "motion_capture_tracking_interfaces/msg/NamedPoseArray": "std_msgs/Header header; NamedPose[] poses",
    "mocap4r2_msgs/msg/Marker": "int8 id_type; int32 marker_index; string marker_name; geometry_msgs/Point translation",
    "mocap4r2_msgs/msg/RigidBody": "string rigid_body_name; Marker[] markers; geometry_msgs/Pose pose",
    "mocap4r2_msgs/msg/RigidBodies": "std_msgs/Header header; uint32 frame_number; RigidBody[] rigidbodies",
}
for kind, fields in VENDORS_TYPES.items():
    STORE.register(get_types_from_msg(fields.replace("; ", "\n"), kind))
ARRAY_TOPICS = {"motion_capture_tracking": "/poses", "mocap4r2": "/rigid_bodies", "tf": "/tf"}


def new(kind, *fields):
    package, name = kind.split("/")
    return STORE.types[f"{package}/msg/{name}"](*fields)


def stamp(time):
    return new("builtin_interfaces/Time", *divmod(round(time * 1e9), 10**9))


def header(time, frame=""):
    return new("std_msgs/Header", stamp(time), frame)


def text(data):
    return new("std_msgs/String", data)


def pose(time, x, y, yaw=0.0, z=0.0):
    turn = new("geometry_msgs/Quaternion", 0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2))
    body = new("geometry_msgs/Pose", new("geometry_msgs/Point", x, y, z), turn)
    return new("geometry_msgs/PoseStamped", header(time), body)


def twist(speed, turn):
    return new(
        "geometry_msgs/Twist", new("geometry_msgs/Vector3", speed, 0, 0), new("geometry_msgs/Vector3", 0, 0, turn)
    )


def odometry(time, x, y, yaw=0.0):
    estimate = new("geometry_msgs/PoseWithCovariance", pose(time, x, y, yaw).pose, np.zeros(36))
    motion = new("geometry_msgs/TwistWithCovariance", twist(0, 0), np.zeros(36))
    return new("nav_msgs/Odometry", header(time), "base_footprint", estimate, motion)


def joints(time, names, position=(), velocity=()):
    arrays = (np.array(each, float) for each in (position, velocity, ()))
    return new("sensor_msgs/JointState", header(time), list(names), *arrays)


def transforms(time, parent, **poses):
    links = []
    for child, each in poses.items():
        offset = new("geometry_msgs/Vector3", each.position.x, each.position.y, each.position.z)
        link = new("geometry_msgs/Transform", offset, each.orientation)
        links.append(new("geometry_msgs/TransformStamped", header(time, parent), child, link))
    return new("tf2_msgs/TFMessage", links)


def as_array(rows, driver, names=None):
    """The same rows, with the poses of each moment in that driver's one message, perhaps under other `names`."""
    frames = {}
    for time, topic, message in rows:
        if topic.startswith("/vrpn_mocap"):
            name, stamped = topic.split("/")[2], message.header.stamp.sec + message.header.stamp.nanosec / 1e9
            frames.setdefault((time, stamped), {})[(names or {}).get(name, name)] = message.pose
    rows = [row for row in rows if not row[1].startswith("/vrpn_mocap")]
    for (time, stamped), poses in frames.items():
        if driver == "tf":
            message = transforms(stamped, "world", **poses)
        elif driver == "mocap4r2":
            markers = [new("mocap4r2_msgs/Marker", 1, 3, "tip", new("geometry_msgs/Point", 5.0, 5.0, 5.0))]
            bodies = [new("mocap4r2_msgs/RigidBody", name, markers, each) for name, each in poses.items()]
            message = new("mocap4r2_msgs/RigidBodies", header(stamped, "map"), 0, bodies)
        else:
            bodies = [new("motion_capture_tracking_interfaces/NamedPose", *each) for each in poses.items()]
            message = new("motion_capture_tracking_interfaces/NamedPoseArray", header(stamped, "world"), bodies)
        rows.append((time, ARRAY_TOPICS[driver], message))
    return rows


def drive(seconds=3, robot="/blue1", ahead=0.0, mocap=True):
    """Rows of time, topic and message. A Burger is told 0.2 m/s and 0.5 rad/s, and goes along y = 0.5 from x = -1.

    Its clock is `ahead`. Motion capture also has red1, which stands at (1, 0.5).
    """
    rows = []
    for tick in range(20 * seconds + 1):
        time, x = EPOCH + tick / 20, tick / 100 - 1
        wheels = joints(time + ahead, ["wheel_right_joint", "wheel_left_joint"], velocity=[0.24, 0.16])
        rows += [(time, f"{robot}/joint_states", wheels), (time, f"{robot}/odom", odometry(time + ahead, x + 1, 0))]
        if mocap:
            rows += [(time, "/vrpn_mocap/blue1/pose", pose(time, x, 0.5))]
            rows += [(time, "/vrpn_mocap/red1/pose", pose(time, 1.0, 0.5))]
        if tick % 2 == 0:
            command = new("geometry_msgs/TwistStamped", header(time + ahead), twist(0.2, 0.5))
            rows += [(time, f"{robot}/cmd_vel", command), (time, "/rosout", text("chatter"))]
    return rows


def write_bag(folder, rows, storage="MCAP", compression="NONE"):
    writer = Writer(folder, version=8, storage_plugin=StoragePlugin[storage])
    writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    with writer:
        connections = {}
        for time, topic, message in sorted(rows, key=lambda row: row[0]):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=STORE)
            writer.write(connections[topic], round(time * 1e9), STORE.serialize_cdr(message, message.__msgtype__))
    return folder


def write_parts(folder, rows, count, storage, compression="NONE"):
    """Named as `ros2 bag record` names them, with a metadata.yaml that lists them."""
    folder.mkdir()
    names, times = [], np.array_split(sorted({row[0] for row in rows}), count)
    for number, own in enumerate(times):
        whole = write_bag(folder / "part", [row for row in rows if row[0] in own], storage, compression)
        (part,) = whole.glob("part*")
        names.append(part.rename(folder / f"{folder.name}_{number}{''.join(part.suffixes)}").name)
        shutil.rmtree(whole)
    (folder / "metadata.yaml").write_text(f"rosbag2_bagfile_information:\n  relative_file_paths: {names}\n")
    return [folder / name for name in names]


def obedient(seconds=20, delay=0.1, driver=None, commander=None, mocap=None, transit=0.0):
    """Rows of a Burger that does as it is told after `delay`, with a new command each second.

    The three clocks are functions of the seconds since the start, and give how far ahead they are. A `commander` of
    "zero" leaves its stamps at zero, and one of "none" sends a plain Twist. With no `mocap` there is only odometry.
    Messages of the driver and of motion capture take 1 ms, and up to `transit` more.
    """
    rng, rows = np.random.default_rng(0), []
    wanted = rng.integers([-12, -90], [12, 90], (seconds + 1, 2)) / 100
    place, yaw = 0j, 0.0

    def send(topic, now, clock, make):
        rows.append((EPOCH + now + 0.001 + transit * rng.random() ** 3, topic, make(EPOCH + now + clock(now))))

    for tick in range(100 * seconds):
        now = tick / 100
        speed, turn = wanted[int(now - delay + 1e-6)] if now >= delay else (0.0, 0.0)
        if tick % 10 == 0:
            command = twist(*(wanted[tick // 100] * 1.0001))
            if commander != "none":
                time = 0 if commander == "zero" else EPOCH + now + (commander(now) if commander else 0)
                command = new("geometry_msgs/TwistStamped", header(time), command)
            rows.append((EPOCH + now, "/blue1/cmd_vel", command))
        if tick % 5 == 2:
            names, rims = ["wheel_left_joint", "wheel_right_joint"], [speed - 0.08 * turn, speed + 0.08 * turn]
            at, own = {"x": place.real, "y": place.imag, "yaw": yaw}, driver or (lambda _: 0)
            send("/blue1/joint_states", now, own, partial(joints, names=names, velocity=rims))
            send("/blue1/odom", now, own, partial(odometry, **at))
            if mocap:
                send("/vrpn_mocap/blue1/pose", now, mocap, partial(pose, **at))
        place, yaw = place + speed / 100 * np.exp(1j * (yaw + turn / 200)), yaw + turn / 100
    return rows
