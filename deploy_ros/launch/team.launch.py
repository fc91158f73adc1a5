"""A roster's team, with the referee and the recorder."""

from launch import LaunchDescription

from rondo_ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe("team")
