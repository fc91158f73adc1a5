"""The referee node: it runs matches, and speaks for every robot that a policy drives."""

import math
import time

from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from rondo_ros.control.timing import ClockWatch
from rondo_ros.nodes import topics
from rondo_ros.nodes.diagnostics import OK, WARN, Diagnostics
from rondo_ros.nodes.node import RondoNode
from rondo_ros.nodes.team import TeamServices
from rondo_ros.referee.referee import Referee


class RefereeNode(RondoNode):
    def __init__(self) -> None:
        super().__init__()
        self._referee = Referee(self.deployment)
        bodies = self._referee.bodies
        self._feeds = topics.Feeds(self, [bodies.streams[name] for name in bodies.moving])
        self._clock_watch = ClockWatch(self.deployment.options.use_sim_time, self.deployment.timeout)
        self._state = self.create_publisher(String, topics.MATCH_STATE, 10)
        self._diagnostics = Diagnostics(self)
        self._team = TeamServices(self)
        self._why_stopped, self._announced = "", math.inf
        for robot in filter(self.deployment.roster.numbers_of, self.deployment.robots):
            self.create_subscription(Bool, f"/{robot}/{topics.CHANGED_ENDS}", self._on_ends, topics.LATCHED)
        self.create_service(Trigger, "/match/start", self._start)
        self.create_service(Trigger, "/match/stop", self._stop)
        self.every(self.deployment.period, self._judge, simulated=True)
        self.every(self.deployment.period, self._keep_time)

    def close(self, reason: str) -> None:
        self._abandon(reason)
        time.sleep(0.1)  # For the last state to leave.

    def _start(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = not self._referee.state.under_way
        if response.success:
            self._why_stopped = "time is up"  # The only way to end undecided without being abandoned.
            self._referee.start(self.now())
            self._announce()
        verb = "is counting down" if response.success else "is under way; call /match/stop first"
        response.message = f"match {self._referee.state.number} {verb}"
        return response

    def _stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._abandon("/match/stop was called")
        response.success, response.message = True, self._summary()
        return response

    def _on_ends(self, changed: Bool) -> None:
        if changed.data != self._referee.changed_ends:
            if self._referee.state.phase == "playing":
                self._why_stopped = "the teams changed ends"
            self._referee.change_ends(self.now())
            self._announce()

    def _abandon(self, reason: str) -> None:
        if self._referee.state.under_way:
            self._why_stopped = reason
            self._referee.stop(self.now())
            self._announce()

    def _keep_time(self) -> None:
        self._watch_clock()
        # Robots listen for the referee in real time, however slowly /clock runs.
        if time.monotonic() - self._announced > self.deployment.timeout / 3:
            self._announce()

    def _watch_clock(self) -> None:
        if upset := self._clock_watch.check(self.now(), time.monotonic()):
            self._referee.bodies.forget()
            if self._referee.state.phase == "playing":  # Its length can no longer be told.
                self._abandon(upset)
            elif self._referee.state.under_way:
                self._referee.count_down(self.now())

    def _judge(self) -> None:
        self._watch_clock()
        now = self.now()
        self._feeds.poll(now)
        self._referee.judge(now)
        self._announce()

    def _announce(self) -> None:
        referee, self._announced = self._referee, time.monotonic()
        self._state.publish(String(data=referee.state.model_dump_json()))
        summary = self._summary()
        self._diagnostics.report(WARN if referee.concern else OK, "; ".join(filter(None, [summary, referee.concern])))

    def _summary(self) -> str:
        state = self._referee.state
        if not state.number:
            return "idle"
        progress: str = state.phase
        if state.phase == "over":
            winner = state.events[-1][1].winner if state.events else None
            progress = {None: f"stopped ({self._why_stopped})", "draw": "a draw"}.get(winner, f"{winner} won")
        draws = f", drawn {state.draws}" if state.draws else ""
        return f"match {state.number}: {progress}; blue {state.score[0]}, red {state.score[1]}{draws}"
