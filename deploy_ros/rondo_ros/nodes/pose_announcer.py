"""Tells the referee, the recorder and RViz where a robot that navigates by odometry takes itself to be."""

import math

from geometry_msgs.msg import PoseStamped

from rondo_ros.config.deployment import ARENA_POSE
from rondo_ros.inputs.arena_frame import ARENA
from rondo_ros.inputs.pose_stream import PoseStream
from rondo_ros.nodes.node import RondoNode
from rondo_ros.nodes.sim_publisher import ros_time


class PoseAnnouncer:
    def __init__(self, node: RondoNode) -> None:
        self._publisher, self._sent = node.create_publisher(PoseStamped, ARENA_POSE, 1), -math.inf

    def announce(self, own: PoseStream) -> None:
        """Its newest, with the odometry's stamp, unless that has been announced."""
        if own.value is None or own.stamp == self._sent:
            return
        message, self._sent = PoseStamped(), own.stamp
        message.header.stamp, message.header.frame_id = ros_time(own.stamp), ARENA
        place, turn = message.pose.position, message.pose.orientation
        place.x, place.y, place.z = own.value.point
        turn.w, turn.x, turn.y, turn.z = own.value.orientation
        self._publisher.publish(message)
