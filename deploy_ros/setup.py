"""For colcon. A workstation also installs the whole of Rondo from the top-level pyproject.toml."""

import os
import sys
from pathlib import Path

from setuptools import find_packages, setup

NODES = ("policy", "recorder", "referee", "simulator", "watchdog")

# setuptools writes this into each executable's first line. The system's colcon ignores an activated environment,
# so the nodes would not find Rondo from a later shell.
if environment := os.environ.get("VIRTUAL_ENV"):
    sys.executable = str(Path(environment, "bin", "python"))

setup(
    name="rondo_ros",
    version="0.1.0",
    packages=find_packages(),
    package_data={"rondo_ros": ["profiles/*.yaml", "rosters/*.yaml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rondo_ros"]),
        ("share/rondo_ros", ["package.xml"]),
        ("share/rondo_ros/launch", sorted(map(str, Path("launch").glob("*.py")))),
    ],
    entry_points={
        "console_scripts": [
            *(f"{node} = rondo_ros.nodes.start:main" for node in NODES),
            "planner = rondo_ros.planner:main",
        ]
    },
)
