"""What an operator sees and does, through the public topics and services alone."""

import itertools
import json
import os
import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import String
from std_srvs.srv import Trigger

PATIENCE = 60.0
"""Generous, since it only runs out when a test fails. What must be quick is timed by the test itself."""

# Nothing here may reach a real robot. The nodes that are started inherit this.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ.pop("ROS_STATIC_PEERS", None)

# A killed node haunts its domain for a while, so each console takes the next. Runs side by side start apart.
_DOMAINS = (1 + (os.getpid() * 37 + number) % 100 for number in itertools.count())


def wait_for(condition: Callable[[], Any], what: str, seconds: float = PATIENCE) -> Any:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds:g} s for {what}")
        time.sleep(0.01)
    return result


class Console:
    """A node that spins on its own thread, in a ROS domain of its own."""

    def __init__(self) -> None:
        self.domain, self._context = next(_DOMAINS), rclpy.Context()
        rclpy.init(args=[], context=self._context, domain_id=self.domain)
        self.node = rclpy.create_node("console", context=self._context)
        self.statuses: dict[str, list[DiagnosticStatus]] = defaultdict(list)
        self.match: dict[str, Any] = {}
        self._clients: dict[str, Any] = {}
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 100)
        self.node.create_subscription(String, "/match/state", lambda m: self.match.update(json.loads(m.data)), 10)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._open = True
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def __enter__(self) -> "Console":
        return self

    def __exit__(self, *_: object) -> None:
        self._open = False
        self._thread.join()
        self.node.destroy_node()
        rclpy.shutdown(context=self._context)

    def call(self, service: str, kind: Any = Trigger, **request: Any) -> Any:
        client = self._client(service, kind)
        wait_for(client.service_is_ready, service)
        answer = client.call_async(kind.Request(**request))
        wait_for(answer.done, f"an answer from {service}")
        return answer.result()

    def arm(self, owner: str = "/blue1") -> None:
        """Keep trying, since the pre-flight check fails until every node has found the others."""
        # Now, so that a test that times a stop does not time its discovery.
        for stop in (f"{owner}/disarm", f"{owner}/estop", "/team/disarm", "/team/estop"):
            self._client(stop, Trigger)
        deadline = time.monotonic() + PATIENCE
        while not (answer := self.call(f"{owner}/arm")).success:
            assert time.monotonic() < deadline, answer.message
            time.sleep(0.25)

    def status(self, node: str, text: str = "", since: int = 0) -> DiagnosticStatus:
        """The latest status of a node that holds the text, once there is one."""

        def find() -> DiagnosticStatus | None:
            return next((each for each in self.statuses[node][since:][::-1] if text in each.message), None)

        return wait_for(find, f"'{text}' from {node}")

    def play_match(self, seconds: float = PATIENCE) -> dict[str, Any]:
        """Arm the team, let any humanoids stand, start a match, and return its last state."""
        self.arm("/team")
        # Arming again changes nothing, and answers with each robot's state. The referee itself waits for drones.
        while re.search("taking control|moving to the stance", self.call("/team/arm").message):
            time.sleep(0.25)
        number = self.match.get("number", 0) + 1
        assert self.call("/match/start").success
        wait_for(
            lambda: (self.match.get("number"), self.match.get("phase")) == (number, "over"),
            "the end",
            seconds,
        )
        return dict(self.match)

    def _client(self, service: str, kind: Any) -> Any:
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
        return self._clients[service]

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        for status in array.status:
            self.statuses[status.name].append(status)

    def _spin(self) -> None:
        while self._open:
            self._executor.spin_once(0.1)


def winner(match: dict[str, Any]) -> str | None:
    return match["events"][-1][1]["winner"] if match["events"] else None


def values(status: DiagnosticStatus) -> dict[str, str]:
    return {entry.key: entry.value for entry in status.values}
