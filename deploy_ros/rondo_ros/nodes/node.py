"""What every node has: checked parameters, timers that survive a clock's jump, and an orderly end."""

import gc
from collections.abc import Callable
from typing import Any

import rclpy
from rcl_interfaces.msg import SetParametersResult
from rclpy.callback_groups import CallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer

from rondo_core.settings import validate
from rondo_ros.config.deployment import Deployment
from rondo_ros.config.options import Options
from rondo_ros.nodes.transport import without_shared_memory

RCLPY_PARAMETERS = ("start_type_description_service",)


class Unserved(CallbackGroup):
    """Keeps what belongs to it out of the executor, which pays for each thing that it waits on."""

    def can_execute(self, entity: Any) -> bool:
        return False


class RondoNode(Node):
    """The executable `policy` runs `PolicyNode` from the module `policy`, and so on."""

    def __init__(self) -> None:
        name = type(self).__name__.removesuffix("Node").lower()
        # Parameters are taken as they come and checked as settings are, so `speed:=3` is as good as 3.0.
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        given = {key: parameter.value for key, parameter in self.get_parameters_by_prefix("").items()}
        given = {key: value for key, value in given.items() if key not in RCLPY_PARAMETERS}
        self.deployment = Deployment(validate(Options, given, "parameters"))
        refusal = SetParametersResult(successful=False, reason="parameters are read once, at the start")
        self.add_on_set_parameters_callback(lambda _: refusal)
        self.finished = False
        self._failure: BaseException | None = None
        self.robot = self.get_namespace().strip("/")

    def create_publisher(self, *arguments: Any, **options: Any) -> Any:
        """Without rclpy's warnings of incompatible QoS, which the pre-flight check gives in full."""
        return super().create_publisher(*arguments, **{"callback_group": Unserved(), **options})

    def now(self) -> float:
        return self.get_clock().now().nanoseconds * 1e-9

    def every(self, seconds: float, callback: Callable[[], None], simulated: bool = False) -> Timer:
        """A timer on the steady clock: one on the system's stands still for as long as that is set back.

        With `simulated` it follows /clock, if the node does.
        """
        follow = simulated and self.deployment.options.use_sim_time
        return self.create_timer(seconds, callback, clock=None if follow else Clock(clock_type=ClockType.STEADY_TIME))

    def fail(self, error: BaseException) -> None:
        """Raise this once the node has closed, so that it cuts no stop short."""
        self._failure = self._failure or error

    def close(self, reason: str) -> None:
        """The node's last act, however it ends. It can still publish."""

    @classmethod
    def run(cls, interruption: Callable[[], str | None]) -> None:
        """Until the node is finished or fails, or `interruption` gives a reason to end.

        That is asked when the executor wakes, so every node needs a timer on the steady clock.
        """
        with without_shared_memory(rclpy.get_rmw_implementation_identifier()):
            rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
            node = cls()
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        gc.freeze()  # A full collection over all that was imported would outlast a control step.
        reason = "the node failed"
        try:
            while not (interruption() or node.finished or node._failure):
                executor.spin_once()
            if not node._failure:
                reason = interruption() or "shut down"
        finally:
            node.close(reason)
            node._leave()
        if node._failure:
            raise node._failure

    def _leave(self) -> None:
        """Withdraw from ROS's graph, but leave DDS's participant to end with the process.

        It would be destroyed with the last node, and Fast DDS spins for ever in that if another node happens to be
        leaving too. So a hidden node is left to be the last.
        """
        self._last = Node("_left", use_global_arguments=False, enable_rosout=False, start_parameter_services=False)
        self.destroy_node()
        rclpy.shutdown()
