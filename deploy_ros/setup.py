"""For colcon. A workstation also installs the whole of Rondo from the top-level pyproject.toml."""

from setuptools import find_packages, setup

NODES = ("policy", "recorder", "referee", "simulator", "watchdog")
LAUNCH_FILES = ("excite", "op3", "robot", "sim", "team")

setup(
    name="rondo_ros",
    version="0.1.0",
    packages=find_packages(),
    package_data={"rondo_ros": ["profiles/*.yaml", "rosters/*.yaml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rondo_ros"]),
        ("share/rondo_ros", ["package.xml"]),
        ("share/rondo_ros/launch", [f"launch/{name}.launch.py" for name in LAUNCH_FILES]),
    ],
    entry_points={"console_scripts": [f"{node} = rondo_ros.nodes.start:main" for node in NODES]},
)
