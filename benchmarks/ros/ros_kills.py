"""Kills processes that talk to a driving policy node, and reports how long that held the node up.

The victims stand for any peer: each listens to the node's commands and its heartbeat, and answers the heartbeat.
With --watchdog the victim is the watchdog itself, which takes longer to start again.
"""

import argparse
import json
import multiprocessing
import os
import random
import tempfile
import time
from pathlib import Path

import numpy as np
import rclpy
from geometry_msgs.msg import TwistStamped
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Empty

from rondo_ros.nodes.transport import without_shared_memory
from tests.deploy_ros.toy_policy import write_toy_policy
from tests.ros.console import Console
from tests.ros.floor import Floor
from tests.ros.processes import Processes

HEARTBEAT = "/blue1/policy/heartbeat"
AFTERMATH = 1.5
"""Fast DDS notices a dead process within about a second."""


def peer(domain: int, connected) -> None:
    rclpy.init(args=[], domain_id=domain)
    node = rclpy.create_node("peer")
    answer = node.create_publisher(Empty, "/blue1/watchdog/heartbeat", qos_profile_sensor_data)
    node.create_subscription(TwistStamped, "/blue1/cmd_vel", lambda _: None, 10)
    node.create_subscription(
        Empty, HEARTBEAT, lambda beat: (answer.publish(beat), connected.send(None)), qos_profile_sensor_data
    )
    rclpy.spin(node)


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--watchdog", action="store_true")
    parser.add_argument("--shared-memory", action="store_true", help="leave Fast DDS as ROS sets it up")
    arguments = parser.parse_args()
    forks, rng, beats = multiprocessing.get_context("forkserver"), random.Random(0), []

    forks.set_forkserver_preload(["tests.deploy_ros.toy_policy", "tests.ros.floor", "tests.ros.processes"])
    with without_shared_memory(rclpy.get_rmw_implementation_identifier()):  # So that the observer is never held up.
        console = Console()
    if arguments.shared_memory:
        os.environ["FASTDDS_BUILTIN_TRANSPORTS"] = "DEFAULT"
    with tempfile.TemporaryDirectory() as folder, console, Processes(console.domain, Path(folder)) as nodes:
        Floor(console.node)
        console.node.create_subscription(
            Empty, HEARTBEAT, lambda _, info: beats.append(info["source_timestamp"] / 1e9), qos_profile_sensor_data
        )
        robot = {"policy": write_toy_policy(Path(folder) / "toy.onnx", speed=0), "namespace": "blue1"}
        nodes.launch("robot", only=["policy"] if arguments.watchdog else (), **robot)
        gaps = []
        for _ in range(arguments.kills):
            if arguments.watchdog:
                nodes.launch("robot", only=["watchdog"], **robot)
                victim = nodes["/blue1/watchdog"]
            else:
                ours, theirs = forks.Pipe()
                victim = forks.Process(target=peer, args=(console.domain, theirs), daemon=True)
                victim.start()
                ours.recv()
            console.arm()
            time.sleep(rng.uniform(0, 0.3))
            first = len(beats) - 1
            victim.kill()
            time.sleep(AFTERMATH)
            console.call("/blue1/release")  # It is answered once any stall is over.
            time.sleep(0.1)
            gaps.append(float(np.diff([*beats[first:], time.time()]).max()))
    figures = {"kills": len(gaps), "stalls_over_0.5_s": sum(gap > 0.5 for gap in gaps), "longest_gap_s": max(gaps)}
    print(json.dumps({key: round(value, 2) for key, value in figures.items()}, indent=2))
