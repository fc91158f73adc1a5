"""What every launch file does: it declares its arguments, and starts the nodes of Rondo's plan.

`ros2` runs in the system's Python, which sees no virtual environment, so nothing in this folder imports Rondo.
"""

import tempfile
from pathlib import Path
from typing import Any

from ament_index_python import get_package_prefix
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.launch_description_sources import load_python_launch_file_as_module as load
from launch.logging import get_logger, launch_config
from launch_ros.actions import Node

interpreter = load(str(Path(__file__).with_name("interpreter.py")))


def describe(launch_file: str) -> LaunchDescription:
    executables = Path(get_package_prefix("rondo_ros"), "lib", "rondo_ros")
    try:
        _, declared = interpreter.ask_planner(executables, launch_file=launch_file)
    except RuntimeError as error:
        # Raised while the file loads, it would be reported as a likely syntax error.
        get_logger("rondo").error(str(error))
        return LaunchDescription([OpaqueFunction(function=_give_up)])

    def start(context: LaunchContext) -> list[Node]:
        arguments = {name: context.launch_configurations[name] for name in declared}
        # Beside the launch's own log, where it shows later what the nodes were given.
        folder = tempfile.mkdtemp(prefix="rondo-", dir=launch_config.log_dir)
        python, nodes = interpreter.ask_planner(
            executables, launch_file=launch_file, arguments=arguments, folder=folder
        )
        return [
            Node(
                executable=python,
                arguments=[str(executables / node["executable"])],
                exec_name=node["executable"],
                namespace=node["namespace"],
                parameters=[Path(node["parameters"])],
                output="screen",
                on_exit=_end_the_launch,
            )
            for node in nodes
        ]

    declarations = [DeclareLaunchArgument(name, **details) for name, details in declared.items()]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])


def _give_up(context: LaunchContext) -> None:
    raise RuntimeError("no node was started")


def _end_the_launch(event: Any, context: LaunchContext) -> list[Shutdown]:
    if context.is_shutdown:
        return []
    if event.returncode != 0:
        # Only an exception makes `ros2 launch` exit with an error. It still stops the others in good order.
        raise RuntimeError(f"{event.process_name} failed with exit code {event.returncode}")
    return [Shutdown(reason=f"{event.process_name} has ended")]
