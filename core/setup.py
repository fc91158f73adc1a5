"""For colcon, on a robot. A workstation installs the whole of Rondo from the top-level pyproject.toml."""

from setuptools import find_packages, setup

setup(
    name="rondo_core",
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rondo_core"]),
        ("share/rondo_core", ["package.xml"]),
    ],
)
