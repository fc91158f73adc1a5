"""The team, the referee and the recorder, against the simulator node."""

from launch import LaunchDescription

from rondo_ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe("sim")
