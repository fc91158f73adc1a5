"""A node's life as a process: its parameters, signals and exit status."""

import gc
import signal
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import rclpy
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from rondo_core.errors import RondoError
from rondo_core.settings import validate
from rondo_ros.deployment import Deployment, Options

RCLPY_PARAMETERS = ("start_type_description_service",)


class RondoNode(Node):
    def __init__(self, name: str, **options: Any) -> None:
        # Parameters are taken as they come and checked as settings are, so `speed:=3` is as good as 3.0.
        super().__init__(name, automatically_declare_parameters_from_overrides=True, **options)
        given = {key: parameter.value for key, parameter in self.get_parameters_by_prefix("").items()}
        given = {key: value for key, value in given.items() if key not in RCLPY_PARAMETERS}
        self.deployment = Deployment(validate(Options, given, "parameters"))
        refusal = SetParametersResult(successful=False, reason="parameters are read once, at the start")
        self.add_on_set_parameters_callback(lambda _: refusal)
        self.finished = False
        self.robot = self.get_namespace().strip("/")

    def now(self) -> float:
        return self.get_clock().now().nanoseconds * 1e-9

    def every(self, seconds: float, callback: Callable[[], None], simulated: bool = False) -> None:
        """A timer on the steady clock, since one on the system's stands still for as long as that is set back.

        With `simulated` it follows /clock, if the node does.
        """
        follow = simulated and self.deployment.options.use_sim_time
        self.create_timer(
            seconds, callback, clock=None if follow else Clock(clock_type=ClockType.STEADY_TIME)
        )

    def close(self, reason: str) -> None:
        """The node's last act, however it ends. It can still publish."""


def run(make: Callable[[], RondoNode]) -> None:
    signals: list[int] = []
    # rclpy's own handlers would shut ROS down before a last stop could be sent. SIGHUP is a lost ssh session.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: signals.append(number))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = make()
    except RondoError as error:
        _refuse(error)
    # Python sees a signal only when the executor wakes.
    node.every(0.1, lambda: None)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    gc.freeze()  # A full collection over all that was imported would outlast a control step.
    reason = "the node failed"
    try:
        while not (signals or node.finished):
            executor.spin_once()
        reason = f"ended by {signal.Signals(signals[0]).name}" if signals else "shut down"
    except RondoError as error:
        _refuse(error)
    finally:
        node.close(reason)
        node.destroy_node()
        rclpy.shutdown()


def _refuse(error: RondoError) -> NoReturn:
    print(f"error: {error}", file=sys.stderr)
    sys.exit(2)
