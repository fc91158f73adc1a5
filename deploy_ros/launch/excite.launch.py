"""One robot moves through the excitation routine, and logs what `rondo calibrate dynamics` needs."""

from launch import LaunchDescription

from rondo_ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe("excite")
