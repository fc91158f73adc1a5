"""One robot's policy node and watchdog."""

from launch import LaunchDescription

from rondo_ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe("robot")
