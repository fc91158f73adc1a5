"""One robot moves through the excitation routine, and logs what `rondo calibrate dynamics` needs."""

from pathlib import Path

from launch import LaunchDescription
from launch.launch_description_sources import load_python_launch_file_as_module as load


def generate_launch_description() -> LaunchDescription:
    return load(str(Path(__file__).with_name("description.py"))).describe("excite")
