"""Services that pass one request on to every robot that a policy drives, on either side, and gather the answers."""

import time
from functools import partial

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_srvs.srv import Trigger

from rondo_ros.nodes.node import RondoNode

ANSWER_SECONDS = 2.0


class TeamServices:
    def __init__(self, node: RondoNode) -> None:
        # Reentrant, so that an emergency stop does not queue behind a request that a dead robot holds up.
        group, names = ReentrantCallbackGroup(), [robot.name for robot in node.deployment.lineup.driven]
        self._node = node
        self._waiting: list[tuple[Future, list[Future], float]] = []
        for action in ("arm", "disarm", "estop", "release"):
            services = {name: node.deployment.service(name, action) for name in names}
            clients = {name: node.create_client(Trigger, each, callback_group=group) for name, each in services.items()}
            node.create_service(Trigger, f"/team/{action}", partial(self._ask, clients), callback_group=group)
        node.every(0.1, self._gather)

    async def _ask(self, clients: dict, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        calls = {name: client.call_async(request) for name, client in clients.items()}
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
