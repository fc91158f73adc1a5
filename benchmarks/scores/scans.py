"""How well a bag's scans agree with each other, when they are read as a robot's node reads them.

The bag needs a LaserScan and an Odometry of a robot that moves. Walls stand still, so each scan should lie on those
before. The figure is the median distance from a return to the outline of the fifth last scan, while the robot turns.
"""

import argparse
import json
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.highlevel import AnyReader
from scipy.spatial import KDTree

from rondo_core.log.format import typestore
from rondo_core.profile import ScanTopic, read_profile
from rondo_replay.match.track import in_space
from rondo_ros.config.deployment import locate_profile
from rondo_ros.inputs.dead_reckoning import DeadReckoning
from rondo_ros.inputs.scan_stream import ScanStream
from rondo_ros.inputs.stream import stamp_of
from rondo_ros.inputs.transform_tree import STATIC_TRANSFORMS, TransformTree

NEAR = 3.0
"""Further returns are left out, in metres."""
APART = 5


def off_outline(points: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """Each point's distance from the line through the two nearest of an outline's."""
    first, second = outline[KDTree(in_space(outline)).query(in_space(points), 2)[1]].T
    return abs(((points - first) * np.exp(-1j * np.angle(second - first))).imag)


def disagreement(messages: list[Any], tree: TransformTree, settings: ScanTopic, carried: bool, turning: float) -> dict:
    """Unless returns are `carried` by odometry, they stay where they were in the robot's frame."""
    odometry = DeadReckoning(holonomic=False)
    stream, gaps, refused = ScanStream("scan", settings, tree, odometry), [], 0
    before, turn_rate = deque(maxlen=APART), 0.0
    for message in messages:
        now = stamp_of(message)
        if hasattr(message, "twist"):
            twist = message.twist.twist
            odometry.add(np.array([twist.linear.x, turn_rate := twist.angular.z]) * carried, now)
        elif stream.receive(message, now):
            returns = stream.returns(now)
            if len(before) == APART and abs(turn_rate) > turning:
                gaps.append(
                    np.median(off_outline(returns[abs(returns) < NEAR], odometry.in_robot_frame(before[0], now)))
                )
            position, heading = odometry.poses(np.array([now]))
            before.append(position + heading * returns)
        else:
            refused += 1
    return {"scans": len(gaps), "refused": refused, "median_mm": round(1000 * float(np.median(gaps)), 1)}


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path)
    parser.add_argument("--profile", help="whose `scan` to read by; without one, the defaults")
    parser.add_argument("--turning", type=float, default=0.15, help="the least turn rate that counts, in rad/s")
    parser.add_argument("--seconds", type=float, default=np.inf, help="how much of the bag to read")
    arguments = parser.parse_args()
    settings = arguments.profile and read_profile(locate_profile(arguments.profile, Path())).scan
    settings, tree, messages = settings or ScanTopic(), TransformTree(), []
    with AnyReader([arguments.bag], default_typestore=typestore()) as bag:
        for connection, _, data in bag.messages():
            if connection.topic.endswith(STATIC_TRANSFORMS):
                tree.hear(bag.deserialize(data, connection.msgtype))
            elif connection.msgtype.endswith(("/LaserScan", "/Odometry")):
                messages.append(bag.deserialize(data, connection.msgtype))
    messages.sort(key=stamp_of)
    messages = [each for each in messages if stamp_of(each) - stamp_of(messages[0]) <= arguments.seconds]
    other_end = "first" if settings.stamp == "last" else "last"
    cases = {
        "as read": (tree, settings, True),
        "without odometry": (tree, settings, False),
        "with the beams' order reversed": (tree, settings.model_copy(update={"reversed": not settings.reversed}), True),
        "stamped at the other end": (tree, settings.model_copy(update={"stamp": other_end}), True),
        "as if mounted at the centre": (TransformTree(), settings.model_copy(update={"mount": (0, 0, 0)}), True),
    }
    print(
        json.dumps({name: disagreement(messages, *case, arguments.turning) for name, case in cases.items()}, indent=2)
    )
