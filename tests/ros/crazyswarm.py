"""Crazyswarm2's server and one Crazyflie's firmware as their sources have them, on a body with no inertia.

It shares no code with Rondo's profiles or its simulator node. It speaks Crazyswarm2's own types if they are installed.
"""

import time
from functools import partial

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import PoseStamped, TwistStamped
from rclpy.node import Node
from rclpy.qos import qos_profile_system_default
from std_srvs.srv import Empty, SetBool

try:
    from crazyflie_interfaces.msg import VelocityWorld
    from crazyflie_interfaces.srv import Arm, Land, NotifySetpointsStop

    PROFILE = "crazyflie"
except ImportError:
    VelocityWorld, Arm, Land, NotifySetpointsStop = TwistStamped, SetBool, Empty, Empty
    PROFILE = "crazyflie-standard"


def velocity_message(x: float, y: float, z: float):
    message = VelocityWorld()
    velocity = message.vel if PROFILE == "crazyflie" else message.twist.linear
    velocity.x, velocity.y, velocity.z = x, y, z
    return message


def land_request() -> dict:
    """The fields of an operator's landing."""
    return {"height": 0.02, "duration": Duration(sec=2)} if PROFILE == "crazyflie" else {}


class Crazyswarm:
    """blue1 flies, facing along y. red1 hangs in the air."""

    def __init__(self, node: Node) -> None:
        self.place, self.velocity = np.zeros(3), np.zeros(3)
        self.armed = self.streamed = self.landing = self.fell = self.silent = self.locked = False
        self.missed_emergencies = 0
        """So many requests are lost, as when their caller has not yet found this server."""
        self._noise = np.random.default_rng(0)
        self._node, self._heard, self._moved = node, 0.0, time.monotonic()
        self._poses = [node.create_publisher(PoseStamped, f"/{name}/pose", 10) for name in ("blue1", "red1")]
        node.create_subscription(VelocityWorld, "/blue1/cmd_velocity_world", self._follow, qos_profile_system_default)
        node.create_timer(0.05, self._tick)

    def serve(self) -> None:
        for name in ("blue1", "all"):
            self._node.create_service(Arm, f"/{name}/arm", self._arm)
            self._node.create_service(Land, f"/{name}/land", partial(self.land, name))
            self._node.create_service(NotifySetpointsStop, f"/{name}/notify_setpoints_stop", self._release)
            self._node.create_service(Empty, f"/{name}/emergency", self._emergency)

    @property
    def motors(self) -> bool:
        commanded = time.monotonic() - self._heard < 2 if self.streamed else self.landing
        return self.armed and commanded and not self.locked

    @property
    def parked(self) -> bool:
        return not (self.streamed or self.landing or self.place[2])

    def _follow(self, message) -> None:
        velocity = message.vel if PROFILE == "crazyflie" else message.twist.linear
        self.velocity, self._heard = np.array([velocity.x, velocity.y, velocity.z]), time.monotonic()
        self.streamed, self.landing = True, False

    def _arm(self, request, response):
        self.armed = request.arm if PROFILE == "crazyflie" else request.data
        return response

    def land(self, name, request, response):
        self._node.get_logger().info(f"[{name}] land(height=...)")
        self.landing = PROFILE != "crazyflie" or (0 < request.height < 0.05 and request.duration.sec == 2)
        return response

    def _emergency(self, _, response):
        self.locked |= self.missed_emergencies <= 0
        self.missed_emergencies -= 1
        return response

    def _release(self, _, response):
        self.streamed = False
        self.fell |= not self.motors and self.place[2] > 0.05
        return response

    def _tick(self) -> None:
        before, self._moved = self._moved, time.monotonic()
        if self.motors:
            self.place += min(self._moved - before, 0.1) * (self.velocity if self.streamed else np.array([0, 0, -0.5]))
        elif self.locked:
            self.place[2] -= 0.1
        self.place[2] = max(0, self.place[2])
        self.landing &= self.place[2] > 0
        self.fell |= not self.motors and self.place[2] > 0.05
        for publisher, place in zip(self._poses, (self.place.tolist(), (1.5, -1.5, 0.6)), strict=True):
            message = PoseStamped()
            point, turn = message.pose.position, message.pose.orientation
            message.header.stamp = self._node.get_clock().now().to_msg()
            point.x, point.y, point.z = self._noise.normal(place, 1e-4).tolist()
            turn.w = turn.z = 0.5**0.5
            if not self.silent:
                publisher.publish(message)
