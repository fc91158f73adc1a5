"""Starts the nodes that colcon built, from the plan and the parameter file that the launch files use."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Collection, Sequence
from pathlib import Path

from ament_index_python import get_package_prefix

from rondo_ros.plan import plan

# A shell's background job ignores SIGINT, and `ros2 launch` would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Process(subprocess.Popen):
    def __init__(self, command: Sequence[str | Path], domain: int, folder: Path) -> None:
        environment = {
            **os.environ,
            "ROS_DOMAIN_ID": str(domain),
            # An emergency stop's latch is kept in these two.
            "ROS_HOME": str(folder / "ros-home"),
            "TMPDIR": str(folder),
            "ROS_LOG_DIR": str(folder / "ros-log"),
        }
        super().__init__(
            command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self._lines: list[str] = []
        self._reader = threading.Thread(target=lambda: self._lines.extend(self.stdout), daemon=True)
        self._reader.start()

    @property
    def output(self) -> str:
        if self.poll() is not None:
            self._reader.join(5)
        return "".join(self._lines)


class Processes(dict[str, Process]):
    """By node name, such as /blue1/policy. All are ended when the block is left."""

    def __init__(self, domain: int, folder: Path) -> None:
        self.domain, self.folder = domain, folder

    def launch(
        self, launch_file: str, only: Collection[str] = (), wrapper: Sequence[str] = (), **arguments: object
    ) -> None:
        """`only` names the executables to start, if not all."""
        arguments = {"logs": self.folder / "logs", **arguments}
        for node in plan(launch_file, {key: str(value) for key, value in arguments.items()}, self.folder):
            if not only or node.executable in only:
                self.run(node.executable, node.namespace, "--params-file", node.parameters, wrapper=wrapper)

    def run(self, executable: str, namespace: str, *arguments: str | Path, wrapper: Sequence[str] = ()) -> Process:
        path = Path(get_package_prefix("rondo_ros")) / "lib" / "rondo_ros" / executable
        # Not by its first line, which cannot name an interpreter whose path has a space.
        command = [*wrapper, sys.executable, path, "--ros-args", "-r", f"__ns:={namespace}", *arguments]
        return self.start(f"{namespace.rstrip('/')}/{executable}", *command)

    def start(self, name: str, *command: str | Path) -> Process:
        self[name] = Process(command, self.domain, self.folder)
        return self[name]

    def end(self) -> None:
        for process in self.values():
            process.send_signal(signal.SIGCONT)
            process.send_signal(signal.SIGINT)
        for process in self.values():
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def __enter__(self) -> "Processes":
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def __str__(self) -> str:
        return "\n".join(f"--- {name}\n{process.output}" for name, process in self.items())
