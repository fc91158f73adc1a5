"""One ROBOTIS OP3's policy node and watchdog, beside the vendor's op3_manager."""

from launch import LaunchDescription

from rondo_ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe("op3")
