"""Where every executable begins. It imports nothing slow until it has taken over the signals."""

import atexit
import importlib
import os
import signal
import sys
from pathlib import Path

from rondo_core.errors import RondoError


def main() -> None:
    status = 1

    @atexit.register  # The first, and so the last to run.
    def end_before_dds_is_unloaded() -> None:
        """`RondoNode._leave` says why."""
        sys.stdout.flush()
        os._exit(status)

    signals: list[int] = []
    # rclpy's own handlers would shut ROS down before a last stop could be sent. SIGHUP is a lost ssh session.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: signals.append(number))
    parent = os.getppid()

    def interruption() -> str | None:
        if signals:
            return f"ended by {signal.Signals(signals[0]).name}"
        # `ros2 launch` leaves its nodes running when it gets SIGTERM, and cannot do otherwise on SIGKILL.
        return None if os.getppid() == parent else "the process that started it has ended"

    name = Path(sys.argv[0]).name
    try:
        try:
            node = getattr(importlib.import_module(f"rondo_ros.nodes.{name}"), f"{name.title()}Node")
        except ModuleNotFoundError as error:
            mend = "." if name == "simulator" else "-r core/requirements.txt"
            raise RondoError(
                f"{sys.executable} has no module '{error.name}'; source ROS, and `pip install {mend}`"
            ) from None
        node.run(interruption)
        status = 0
    except RondoError as error:
        print(f"error: {error}", file=sys.stderr)
        status = 2
