"""Bags of a match whose every figure is known, written by rosbags' own writer."""

import math
import shutil
from functools import partial

import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from rondo_core.log.format import typestore

EPOCH = 1_798_000_000
STORE = typestore()


def new(kind, *fields):
    package, name = kind.split("/")
    return STORE.types[f"{package}/msg/{name}"](*fields)


def stamp(time):
    return new("builtin_interfaces/Time", *divmod(round(time * 1e9), 10**9))


def header(time):
    return new("std_msgs/Header", stamp(time), "")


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
