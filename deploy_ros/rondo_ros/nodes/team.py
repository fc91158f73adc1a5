"""Services that pass one request on to every robot that a policy drives, on either side, and gather the answers."""

import math
import time
from functools import partial

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_srvs.srv import Trigger

from rondo_ros.nodes.button import Button, open_latch
from rondo_ros.nodes.node import RondoNode

ANSWER_SECONDS = 2.0
RETRY_SECONDS = 0.5
HELD_SECONDS = 1.0
"""A button that repeats itself within this time is held, and not pressed anew."""


class OwedStops:
    """Brings an emergency stop to the robots that were down when it came, even if the referee restarts meanwhile."""

    def __init__(self, node: RondoNode, clients: dict) -> None:
        self._clients = clients
        self._owed = {name: open_latch(node, f"{name}.owed") for name in clients}
        self._calls: dict[str, Future] = {}
        self._pressed = -math.inf
        self._button = Button(node, self._on_button)
        node.every(RETRY_SECONDS, self._deliver)

    def set(self, owed: bool) -> None:
        self._pressed = -math.inf
        for name, latch in self._owed.items():
            latch.set(owed)
            self._give_up(name)

    def follow(self, name: str, call: Future) -> None:
        """A robot that answers this call of its `estop` keeps the latch itself, and is owed nothing."""
        call.add_done_callback(lambda _: self._owed[name].set(False))

    def _on_button(self) -> None:
        if time.monotonic() - self._pressed > HELD_SECONDS:
            self.set(True)
            self._deliver()
        self._pressed = time.monotonic()

    def _deliver(self) -> None:
        for name, client in self._clients.items():
            self._give_up(name)
            if self._owed[name].latched and client.service_is_ready():
                self._calls[name] = client.call_async(Trigger.Request())
                self.follow(name, self._calls[name])

    def _give_up(self, name: str) -> None:
        if call := self._calls.pop(name, None):
            self._clients[name].remove_pending_request(call)


class TeamServices:
    def __init__(self, node: RondoNode) -> None:
        # Reentrant, so that an emergency stop does not queue behind a request that a dead robot holds up.
        group, names = ReentrantCallbackGroup(), [robot.name for robot in node.deployment.lineup.driven]
        self._node = node
        self._waiting: list[tuple[Future, list[Future], float]] = []
        for action in ("arm", "disarm", "estop", "release"):
            services = {name: node.deployment.service(name, action) for name in names}
            clients = {name: node.create_client(Trigger, each, callback_group=group) for name, each in services.items()}
            node.create_service(Trigger, f"/team/{action}", partial(self._ask, action, clients), callback_group=group)
            if action == "estop":
                self._owed = OwedStops(node, clients)
        node.every(0.1, self._gather)

    async def _ask(
        self, action: str, clients: dict, request: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        calls = {name: client.call_async(request) for name, client in clients.items()}
        if action in ("estop", "release"):
            self._owed.set(action == "estop")
        if action == "estop":
            for name, call in calls.items():
                self._owed.follow(name, call)
        gathered = Future(executor=self._node.executor)
        self._waiting.append((gathered, list(calls.values()), time.monotonic() + ANSWER_SECONDS))
        await gathered
        answers = {}
        for name, call in calls.items():
            answers[name] = call.result() or Trigger.Response(success=False, message="no answer")
            clients[name].remove_pending_request(call)
        response.success = all(answer.success for answer in answers.values())
        response.message = "\n".join(f"{name}: {answer.message}" for name, answer in answers.items())
        return response

    def _gather(self) -> None:
        for gathered, calls, deadline in self._waiting:
            if all(call.done() for call in calls) or time.monotonic() > deadline:
                gathered.set_result(None)
        self._waiting = [entry for entry in self._waiting if not entry[0].done()]
