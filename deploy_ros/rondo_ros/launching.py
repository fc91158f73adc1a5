"""From a plan to what `ros2 launch` runs."""

import tempfile
from pathlib import Path
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.logging import launch_config
from launch_ros.actions import Node

from rondo_ros.options import Options
from rondo_ros.plan import ARGUMENTS, plan


def describe(launch_file: str) -> LaunchDescription:
    def start(context: LaunchContext) -> list[Node]:
        arguments = {name: context.launch_configurations[name] for name in ARGUMENTS[launch_file]}
        # Beside the launch's own log, where it shows later what the nodes were given.
        folder = Path(tempfile.mkdtemp(prefix="rondo-", dir=launch_config.log_dir))
        return [
            Node(
                package="rondo_ros",
                executable=node.executable,
                namespace=node.namespace,
                parameters=[node.parameters],
                output="screen",
                on_exit=_end_the_launch,
            )
            for node in plan(launch_file, arguments, folder)
        ]

    return LaunchDescription([*map(_declare, ARGUMENTS[launch_file]), OpaqueFunction(function=start)])


def _declare(name: str) -> DeclareLaunchArgument:
    field = Options.model_fields[name]
    return DeclareLaunchArgument(name, default_value=str(field.default), description=field.description)


def _end_the_launch(event: Any, context: LaunchContext) -> list[Shutdown]:
    if context.is_shutdown:
        return []
    if event.returncode != 0:
        # Only an exception makes `ros2 launch` exit with an error. It still stops the others in good order.
        raise RuntimeError(f"{event.process_name} failed with exit code {event.returncode}")
    return [Shutdown(reason=f"{event.process_name} has ended")]
