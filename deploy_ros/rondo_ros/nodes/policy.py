"""The policy node: a lifecycle node that drives one robot while it is active, which is to say armed."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.subscription import Subscription
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool, Empty, String
from std_srvs.srv import Trigger

from rondo_core.controller import Decision
from rondo_ros.control import preflight
from rondo_ros.control.authority import Authority
from rondo_ros.control.competitor import Competitor
from rondo_ros.control.exciter import Exciter
from rondo_ros.control.supervisor import POLICY_HEARTBEAT, Supervisor
from rondo_ros.control.timing import Pacer
from rondo_ros.control.watch import ANSWER, PULSE, Answer, Pulse
from rondo_ros.inputs.radio import MESSAGE
from rondo_ros.inputs.stream import Stream
from rondo_ros.nodes import topics
from rondo_ros.nodes.button import Button, open_latch
from rondo_ros.nodes.diagnostics import ERROR
from rondo_ros.nodes.drivers import others_subscribed
from rondo_ros.nodes.motor_driver import driver_of
from rondo_ros.nodes.node import RondoNode
from rondo_ros.nodes.operators import Operators
from rondo_ros.nodes.pose_announcer import PoseAnnouncer
from rondo_ros.nodes.status import PolicyStatus
from rondo_ros.platforms.registry import platform_of
from rondo_ros.recording.backlog import Backlog
from rondo_ros.recording.recording import Recording, encode_decision
from rondo_ros.referee.state import MatchState

STORE_SECONDS = 0.05
"""Once the stop is out, the answer to `estop` or `release` waits this long at most for the latch to be stored."""


class PolicyNode(RondoNode, LifecycleNode):
    def __init__(self) -> None:
        super().__init__()
        deployment = self.deployment
        self._motors = driver_of(self)
        self._platform = platform_of(deployment, self.robot, self._motors, self.fail)
        self._supervisor = supervisor = (Exciter if deployment.options.excite else Supervisor)(self._platform)
        ends = self.create_publisher(Bool, f"/{self.robot}/{topics.CHANGED_ENDS}", topics.LATCHED)
        self._competitor = Competitor(supervisor, lambda changed: ends.publish(Bool(data=changed)))
        self._authority = Authority(supervisor)
        self._operators = Operators(self, self._motors.overhearing)
        self._latch = open_latch(self, f"{self.robot}.estop")
        supervisor.emergency = self._latch.latched
        self._voice = self.create_publisher(Joy, MESSAGE, topics.BEST_EFFORT) if supervisor.radio else None
        self._announcer = PoseAnnouncer(self) if deployment.pose_sources()[self.robot].drifts else None
        entrant = deployment.entrant(self.robot)
        topics.introduce(self, entrant)
        self._recording = Recording(deployment.logs, self.robot, deployment.match_info([entrant]))
        self._status = PolicyStatus(self, supervisor, self._recording)
        self._decisions, self._sharing = self.create_publisher(String, topics.DECISION, 100), Backlog()
        self._heartbeat = self.create_publisher(Empty, POLICY_HEARTBEAT, topics.BEST_EFFORT)
        self._pulse = self.create_publisher(String, PULSE, topics.BEST_EFFORT)
        self._answers, self._pulses = topics.JsonInbox(self, Answer, ANSWER), topics.JsonInbox(self, Pulse, PULSE)
        enable = supervisor.hardware.profile.enable
        self._enable = enable and partial(
            self.create_publisher(String, enable.resolve(self.robot), topics.qos(enable, 1)).publish,
            String(data=enable.data),
        )
        self._active, self._findings = False, ["starting"]

        for fields in filter(None, [*supervisor.hardware.readings.values(), supervisor.hardware.twist]):
            topics.message_type(fields.channel, fields)
        still = [stream for name, stream in supervisor.tracked.items() if name not in supervisor.bodies.moving]
        self._obstacles = topics.Feeds(self, still)
        goals = supervisor.goals.stream if supervisor.goals else None
        streams = filter(None, [*supervisor.streams, supervisor.twist, goals, *(supervisor.radio or ())])
        apart = (supervisor.pace, supervisor.camera, *supervisor.with_pace, *still)
        self._feeds = topics.Feeds(self, [stream for stream in streams if stream not in apart])
        self._pacer = Pacer(deployment.period, supervisor.pace.settings.rate)
        self._subscriptions_by_stream: dict[Stream, Subscription] = {}
        for stream in filter(None, {supervisor.pace, supervisor.camera}):
            self._subscribe(stream)
        topics.follow_json(self, MatchState, topics.MATCH_STATE, lambda new: supervisor.follow(new, time.monotonic()))
        self._button = Button(self, self._stop_and_latch)
        for action in (self._arm, self._disarm, self._estop, self._release):
            service = deployment.service(self.robot, action.__name__.lstrip("_"))
            self.create_service(Trigger, service, partial(self._serve, action))
        self._timer, self._ticked = self.every(0.4 * deployment.period, self._on_timer), False
        self._checked = time.monotonic()
        self.trigger_configure()

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        self._configured = True
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        self._configured = False
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        self._heed_operators(time.monotonic())
        self._preflight()
        if self._findings:
            return TransitionCallbackReturn.FAILURE
        self._active = True
        if self._enable:
            self._enable()
        self._motors.announce(True)
        self._supervisor.arm(self.now(), time.monotonic())
        self._beat()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        self._active = False
        self._supervisor.disarm()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: Any) -> TransitionCallbackReturn:
        self.finished = True
        return self.on_deactivate(state)

    def close(self, reason: str) -> None:
        stop = self._authority.may_stop(time.monotonic())
        match, now = self._supervisor.match, self.now()
        try:
            if stop:
                self._platform.stop()
            self._status.diagnostics.report(ERROR, f"stopped: {reason}")
            self._bring_to_rest()
        finally:  # Whatever else goes wrong, Rondo's own stop is sent.
            self._motors.finish(stop)
        self._latch.close()
        self._competitor.close()
        self._sharing.finish()
        self._recording.close(match, now)
        if self._supervisor.finished:
            self.get_logger().info(self._recording.problem or f"the routine is logged in {self._recording.path}")

    def _bring_to_rest(self) -> None:
        supervisor = self._supervisor
        supervisor.disarm()
        while self._platform.needs_the_node(supervisor.controller.last_command, self._motors.connected):
            now, steady = self.now(), time.monotonic()
            supervisor.watch_clock(now, steady)
            self._send(supervisor.step(now, steady), steady)
            for _ in range(2):
                self._beat()
                time.sleep(self.deployment.period / 2)
                self._heed_operators(time.monotonic())
                self._tend()

    def _subscribe(self, stream: Stream) -> None:
        """To the stream's present topic, in place of any earlier one."""
        if earlier := self._subscriptions_by_stream.get(stream):
            self.destroy_subscription(earlier)
        paces = stream is self._supervisor.pace
        receive = self._on_reading if paces else lambda message: stream.receive(message, self.now())
        kind, profile = topics.message_type(stream.settings), topics.qos(stream.settings, stream.depth)
        self._subscriptions_by_stream[stream] = self.create_subscription(kind, stream.topic, receive, profile)

    def _beat(self) -> None:
        """From the thread that controls, so that the watchdog sees that thread hang."""
        self._pulse.publish(String(data=self._authority.pulse(time.monotonic()).model_dump_json()))
        self._heartbeat.publish(Empty())

    def _hear_watchdogs(self, steady: float) -> None:
        for answer in self._answers.take():
            self._authority.hear_answer(answer, steady)

    def _heed_operators(self, steady: float) -> None:
        for intervention in (*self._operators.poll(), *self._motors.interventions()):
            self._authority.hear_operator(intervention, steady)
        if not self._supervisor.armed:
            self._disarm()

    def _tend(self) -> None:
        self._platform.tick(time.monotonic())
        self._motors.announce(self._authority.in_control)

    def _say(self) -> None:
        if self._voice and self._supervisor.radio and (words := self._supervisor.controller.message) is not None:
            message = Joy(axes=words.tolist())
            message.header.stamp = self.get_clock().now().to_msg()
            message.header.frame_id = self._supervisor.radio.language
            self._voice.publish(message)

    def _send(self, decision: Decision, decided: float) -> Decision:
        """Returns the decision as it is to be logged."""
        self._tend()
        if not self._authority.may_send(decided, self._supervisor.armed or self._motors.connected):
            return replace(decision, command=self._platform.guard.stop())
        # After a hang the watchdog may have taken over, and a late command would undo its work.
        if decision.command.size and time.monotonic() - decided <= self.deployment.timeout:
            self._platform.send(decision.command)
        return decision

    def _serve(self, action: Any, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        refusal = action()
        response.success, response.message = not refusal, refusal or str(self._supervisor.state)
        self._report()
        return response

    def _arm(self) -> str | None:
        if not self._configured:
            self.trigger_configure()
        if not self._supervisor.armed:  # It may have disarmed itself since the last step.
            self._disarm()
        if not self._active:
            self.trigger_activate()
        return None if self._active else " | ".join(self._findings)

    def _disarm(self) -> None:
        if self._active:
            self.trigger_deactivate()

    def _estop(self) -> None:
        self._stop_and_latch()
        self._latch.wait(STORE_SECONDS)

    def _release(self) -> None:
        self._supervisor.emergency = False
        self._latch.set(False)
        self._latch.wait(STORE_SECONDS)
        self._preflight()

    def _stop_and_latch(self) -> None:
        self._supervisor.emergency = True
        self._platform.stop()
        self._disarm()
        self._latch.set(True)

    def _on_reading(self, message: Any) -> None:
        now, steady = self.now(), time.monotonic()
        upset = self._supervisor.watch_clock(now, steady)
        for stream in self._supervisor.with_pace:
            stream.receive(message, now)
        if (self._supervisor.pace.receive(message, now) and self._pacer.on_reading(now)) or upset:
            self._step(now, steady)
            if self._ticked:  # Keeps the timer's ticks clear of the next step, but never starves it.
                self._timer.reset()
                self._ticked = False

    def _on_timer(self) -> None:
        now, steady = self.now(), time.monotonic()
        self._ticked = True
        self._beat()
        self._hear_watchdogs(steady)
        for pulse in self._pulses.take():
            self._authority.hear_pulse(pulse, steady)
        if self._supervisor.watch_clock(now, steady) or self._pacer.on_timer(now):
            self._step(now, steady)
        else:
            self._heed_operators(steady)
        self._tend()
        if steady - self._checked > 1:
            self._checked = steady
            self._preflight()

    def _step(self, now: float, steady: float) -> None:
        supervisor = self._supervisor
        if not supervisor.clock.hung:  # Queues may have overflowed, and the step that follows a hang is a stop anyway.
            self._heed_operators(steady)
        self._hear_watchdogs(steady)  # Or an answer that waits for a late timer would count as none.
        self._feeds.poll(now)
        self._competitor.follow(now, steady)
        started = time.perf_counter()
        decision = supervisor.step(now, steady)
        self._status.steps.append((now, time.perf_counter() - started))
        decision = self._send(decision, steady)
        # The command is out, so nothing below can delay it.
        self._say()
        if self._announcer:
            self._announcer.announce(supervisor.bodies.streams[self.robot])
        self._obstacles.poll(now)
        if not supervisor.armed:
            self._disarm()
        self._record(now, decision)
        self.finished |= supervisor.finished
        self._report()

    def _report(self) -> None:
        self._status.report([*self._findings, *filter(None, [self._latch.problem])])

    def _record(self, now: float, decision: Decision) -> None:
        match = self._supervisor.match
        self._recording.follow(match, now, self._supervisor.bodies.poses(now))
        if match.phase == "playing":
            self._recording.decision(self.robot, now, decision)
            publish = self._decisions.publish
            self._sharing.add(lambda: publish(String(data=encode_decision(match.number, now, decision))))

    def _preflight(self) -> None:
        if self._active:
            return
        camera = self._supervisor.camera
        if camera and camera.choose_topic(lambda topic: self.count_publishers(topic) > 0):
            self._subscribe(camera)
        findings = preflight.findings(
            self._supervisor,
            lambda topic: topics.endpoints(self.get_publishers_info_by_topic(topic)),
            lambda topic: topics.endpoints(others_subscribed(self, topic)),
            self.now(),
            time.monotonic(),
        )
        self._findings = [*findings, *self._motors.missing(), *self._authority.findings(time.monotonic())]
