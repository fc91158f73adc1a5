"""The recorder node: one log of both teams, beside the log that each robot keeps."""

import math
import time
from collections import deque
from functools import partial

from std_msgs.msg import String

from rondo_core.controller import Decision
from rondo_core.errors import RondoError
from rondo_core.log.format import Entrant
from rondo_core.log.scenery import SceneryRecord
from rondo_ros.control.timing import ClockWatch
from rondo_ros.inputs.bodies import Bodies
from rondo_ros.nodes import topics
from rondo_ros.nodes.diagnostics import OK, WARN, Diagnostics
from rondo_ros.nodes.node import RondoNode
from rondo_ros.platforms.platform import DISARM_SECONDS
from rondo_ros.recording.recording import Recording, decode_decision
from rondo_ros.referee.state import MatchState


class RecorderNode(RondoNode):
    def __init__(self) -> None:
        super().__init__()
        deployment = self.deployment
        self._bodies = Bodies(deployment)
        self._feeds = topics.Feeds(self, self._bodies.streams.values())
        self._clock_watch = ClockWatch(deployment.options.use_sim_time, deployment.timeout)
        self._recording = Recording(deployment.logs, "team", deployment.match_info())
        self._diagnostics = Diagnostics(self)
        self._match, self._referee_heard = MatchState(), -math.inf
        # A robot may hear of the start first, and a log without its first steps could not be verified.
        self._early: deque[tuple[str, int, float, Decision]] = deque(maxlen=20 * len(deployment.robots))
        self._entrants: dict[str, Entrant] = {}
        for robot in deployment.robots:
            self.create_subscription(String, f"/{robot}/{topics.DECISION}", partial(self._on_decision, robot), 100)
            on_entrant = partial(self._on_entrant, robot)
            topics.follow_json(self, Entrant, f"/{robot}/{topics.ENTRANT}", on_entrant, topics.LATCHED)
        topics.follow_json(self, MatchState, topics.MATCH_STATE, self._on_match)
        self._scenery: SceneryRecord | None = None
        topics.follow_json(self, SceneryRecord, topics.SCENERY, partial(setattr, self, "_scenery"), topics.LATCHED)
        self.every(deployment.period, self._sample, simulated=True)
        self.every(0.1, lambda: None)  # To notice a signal while /clock stands still.

    def close(self, reason: str) -> None:
        self._recording.close(self._match, self.now())

    def _on_match(self, match: MatchState) -> None:
        if match.events and self._scenery:
            (began, start), *later = match.events
            match = match.model_copy(
                update={"events": ((began, start.model_copy(update={"scenery": self._scenery})), *later)}
            )
        before, self._match, self._referee_heard = self._match, match, time.monotonic()
        if match.phase != before.phase:
            self._sample()
        while match.phase == "playing" and self._early:
            robot, number, when, decision = self._early.popleft()
            if number == match.number and match.events and when >= match.events[0][0] - self.deployment.timeout:
                self._recording.decision(robot, when, decision)

    def _on_entrant(self, robot: str, entrant: Entrant) -> None:
        self._entrants[robot] = entrant
        self._recording.info = self.deployment.match_info(self._entrants.values())

    def _on_decision(self, robot: str, message: String) -> None:
        try:
            number, when, decision = decode_decision(message.data)
        except RondoError as error:
            self.get_logger().warning(f"/{robot}/{topics.DECISION} {error}", throttle_duration_sec=10)
            return
        if number == self._recording.number:
            self._recording.decision(robot, when, decision)
        else:
            self._early.append((robot, number, when, decision))

    def _sample(self) -> None:
        now, steady, recording = self.now(), time.monotonic(), self._recording
        if self._clock_watch.check(now, steady):
            self._bodies.forget()
        self._feeds.poll(now)
        self._bodies.update()
        if steady - self._referee_heard > DISARM_SECONDS:
            self._match = MatchState()
        recording.follow(self._match, now, self._bodies.poses(now))
        state = f"last log: {recording.path}" if recording.path else "idle"
        state = state if recording.number is None else "recording"
        self._diagnostics.report(WARN if recording.problem else OK, recording.problem or state)
