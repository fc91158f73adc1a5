"""One robot's decisions: whether it may move at all, and if so, what its policy commands."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from rondo_core.camera import IMAGE
from rondo_core.controller import JOINT_ANGLES, Controller, Decision, Runnable, Status
from rondo_core.errors import RondoError
from rondo_core.guard import BadSource
from rondo_core.log.format import Event
from rondo_core.readings import GAME_MEMORY, GOAL, SIDE, TWIST, Readings
from rondo_core.rules import BLUE, RED, TEAM_NAMES
from rondo_core.surroundings import Viewpoint, lined_up, overheard, surroundings
from rondo_ros.config.dimensions import outside
from rondo_ros.control.goal_tracker import GoalTracker
from rondo_ros.control.onboard_lidar import OnboardLidar
from rondo_ros.control.timing import ClockWatch
from rondo_ros.inputs.camera_stream import CameraStream
from rondo_ros.inputs.radio import Radio
from rondo_ros.inputs.stream import Stream
from rondo_ros.inputs.twist_stream import TwistStream
from rondo_ros.platforms.platform import DISARM_SECONDS, Platform
from rondo_ros.referee.state import MatchState

POLICY_HEARTBEAT, WATCHDOG_HEARTBEAT = "policy/heartbeat", "watchdog/heartbeat"
LIDAR = "lidar scan"
"""As a source. It is two words, unlike the name of any sensor that a lab adds."""


class Supervisor:
    """`now` is in seconds on ROS's clock, which stamps follow; `steady` is on one that cannot jump."""

    def __init__(self, platform: Platform, routine: Runnable | None = None) -> None:
        self.platform = platform
        self.name = name = platform.name
        self.deployment = deployment = platform.deployment
        self.hardware, self.bodies = platform.hardware, platform.bodies
        self.sensors: dict[str, Stream] = {}
        self.tracked = self.bodies.streams
        """The poses that it listens to, by body."""
        self.camera: CameraStream | None = None
        if self.hardware.camera:
            topic, framer = self.hardware.camera
            others = topic.resolve_others(name, alone=len(deployment.lineup.driven) == 1)
            self.sensors[IMAGE] = self.camera = CameraStream(topic.resolve(name), topic, framer, others)
        self.goals = GoalTracker(platform) if GOAL in self.hardware.spec.readings else None
        side, policy = deployment.roster.side_of(name), deployment.lineup.policy(name)
        mates = [each.name for each in deployment.roster.teams[side] if each.name != name]
        self.radio = Radio(policy, self.bodies, mates) if policy.spec.message_size else None
        self._has_mocap = deployment.area.tracks(side)
        self.blind = bool(self.camera) or deployment.solo or not self._has_mocap
        """Its policy reads no pose."""
        member = deployment.robots[name]
        if not self._has_mocap:  # A message tells nothing without the pose from which it was sent.
            self.tracked = {body: self.tracked[body] for body in (name, *(mates if self.radio else ()))}
        self._pose_optional = self.blind and not (member.start or member.mocap or self.goals or self.radio)
        """It is blind, and the roster names no pose for it. One that is published still serves the guard."""
        if self._pose_optional and deployment.solo and "size" not in deployment.roster.arena.model_fields_set:
            self.tracked, self._pose_optional = {}, False  # There is no arena to keep it in.
        self.sensors |= platform.sensors
        self.twist: TwistStream | None = None
        if twist := self.hardware.twist:
            self.twist = TwistStream(twist.channel.resolve(name), twist, deployment.period, deployment.timeout)
        self.vital = self.sensors | ({"pose": self.tracked[name]} if self.tracked and not self._pose_optional else {})
        """The streams that it cannot play without."""
        self.pace = self.vital.get(JOINT_ANGLES) or next(iter(self.vital.values()))
        """The stream whose arrivals set off control steps. A humanoid's are faster than its camera."""
        own = (*self.sensors.values(), *platform.own_streams)
        self.with_pace = [stream for stream in own if stream.shares(self.pace)]
        """Its own readings in the pace's message, which may be large, and have no stamp but its arrival."""
        self.streams = [*own, *self.tracked.values(), *platform.monitor.witnesses]
        self.spare: list[Stream] = [*platform.monitor.witnesses, *(self.tracked.values() if self.blind else ())]
        """Those of `streams` that it uses if they are there, and arms without unless they are `vital`."""
        self.lidar = OnboardLidar(platform) if self.hardware.scan else None
        if self.lidar:
            self.streams.append(self.lidar.stream)
            self.spare.append(self.lidar.stream)
        self.clock = ClockWatch(deployment.options.use_sim_time, deployment.timeout)
        self.armed = self.emergency = self.finished = False
        self.fault: str | None = None
        """Why it stopped in play. A fault that disarms it stays here until it is armed again."""
        self.match = MatchState()
        self.watchdog_heard = self._referee_heard = self._last_sound = self._watched = -math.inf
        self._refereed = deployment.roster.awaits_referee(name)
        self.hold = "no GameController is heard" if deployment.roster.numbers_of(name) else None
        """Why it must stand, whatever the match's phase."""
        self._upset: str | None = None
        self._balanced = False
        """Whether the policy ran at the last step only to keep it on its feet."""
        self.controller = Controller(routine or policy, platform.guard)
        self._follow_lidar()
        self._senses = policy.spec.senses
        self._told = next((signal.shape for signal in policy.spec.readings if signal.name == GAME_MEMORY), None)
        """The shape of the game's memory, if it needs the referee to tell it that."""
        if self._told and not self._refereed:
            raise RondoError(
                f"{policy.path} plays a game whose memory only a referee can tell it; "
                "give a roster, without 'referee: false'"
            )
        self._index = self.bodies.moving.index(name)
        blue, red = np.split(np.arange(len(deployment.robots)), [len(deployment.roster.blue)])
        team, opponents = (red, blue) if side == RED else (blue, red)
        self._jersey, self._viewpoint = side, Viewpoint(self._index, team, opponents, side)
        if self.hold and not all(map(policy.spec.can_play, TEAM_NAMES)):
            raise RondoError(
                f"{policy.path} plays towards one end alone, and under a GameController teams change ends; "
                "train it with training.sight.either_side"
            )

    @property
    def state(self) -> Status:
        if busy := self.platform.status(self.armed):
            return busy
        if not self.armed:
            return Status.EMERGENCY if self.emergency else Status.DISARMED
        if not self.controller.ready:
            return Status.STOPPED if self.fault else Status.RISING
        if self.match.phase != "playing" or self.hold:
            return Status.WAITING
        if self.name in self.match.captured:
            return Status.CAPTURED
        if self.fault:
            return Status.STOPPED
        return Status.NO_GOAL if self.goals and not self.goals.goal else Status.DRIVING

    @property
    def dispute(self) -> str | None:
        """How the referee's game or arena differs from the one that this robot would play by, if it does."""
        if not (difference := self.match.venue and self.match.venue.difference(self.deployment.match_config.venue)):
            return None
        key, theirs, ours = difference
        return f"{key} is {theirs} for the referee and {ours} here; give both one roster that sets it"

    @property
    def concerns(self) -> list[str]:
        waiting = self.state in (Status.RISING, Status.WAITING)
        own = [*filter(None, [self.hold]), *self.platform.concerns(self.controller.last_command)] if waiting else []
        own += self.goals.concerns if self.goals else []
        return own + (self.lidar.concerns(self.state is Status.DRIVING) if self.lidar else [])

    def arm(self, now: float, steady: float) -> None:
        self.controller.reset()
        self.platform.arm()
        self.armed, self.fault, self._last_sound = True, None, steady
        self._begin_alone(now)

    def disarm(self) -> None:
        was_armed, self.armed = self.armed, False
        self._drop_the_goal("it was disarmed")
        if not self._refereed:
            self.match = MatchState(number=self.match.number, phase="over")
        if was_armed:
            self.platform.disarm()

    def follow(self, match: MatchState, steady: float) -> None:
        """A referee that has been heard is obeyed from then on, whatever the roster says.

        Under a GameController it must first begin a match: a team's launch always starts one.
        """
        if not (self._refereed or match.under_way) and self.deployment.roster.numbers_of(self.name):
            return
        if match.restarts != self.match.restarts:
            self.bodies.restart_spot = match.restarts[-1] if match.restarts else None
        ended = self._refereed and self.match.under_way and not match.under_way
        self.match, self._refereed, self._referee_heard = match, True, steady
        if not self.platform.stays_armed and (ended or self._captured):
            self.disarm()

    @property
    def changed_ends(self) -> bool:
        return self._viewpoint.side != self.deployment.roster.side_of(self.name)

    def attack(self, minus_x: bool, now: float) -> None:
        """Play towards that end from now on. What it remembers, and any log that it has begun, is of the other."""
        if (side := RED if minus_x else BLUE) != self._viewpoint.side:
            self._viewpoint = replace(self._viewpoint, side=side)
            if self.controller.ready:
                self.controller.reset(self.controller.last_command)
            if self.armed:
                self._begin_alone(now)

    def _drop_the_goal(self, reason: str) -> None:
        if self.goals:
            self.goals.drop(reason)

    def _begin_alone(self, now: float) -> None:
        if not self._refereed:
            events = ((now, Event(kind="start", changed_ends=self.changed_ends)),)
            self.match = MatchState(number=self.match.number + 1, phase="playing", events=events)

    def watch_clock(self, now: float, steady: float) -> bool:
        """Whether time has been upset, which voids all that was measured and calls for a step at once."""
        gap, self._watched = steady - self._watched, steady
        if upset := self.clock.check(now, steady):
            self._upset = upset
            self._drop_the_goal(upset)
            self.bodies.forget()
            self.platform.monitor.reset()
            for stream in filter(None, [*self.streams, self.twist, *(self.radio or ())]):
                stream.forget()
            if self.clock.hung:  # The watchdog may have moved a humanoid since its last targets.
                self.controller.reset()
                self.platform.wake(gap)
        return bool(upset) or self.clock.stopped

    def step(self, now: float, steady: float) -> Decision:
        if self.platform.limp:  # Its ramp starts from wherever it is when it stiffens.
            self.controller.reset()
        if self.goals:
            waiting = None if self.match.under_way else "no match is under way"
            self.goals.listen(now, self.match.number, waiting if self.armed else "it is disarmed")
        decision = self._decide(now, steady)
        self.platform.playing = decision.fault is None
        if self.goals and decision.fault is None:
            self.goals.follow(decision.command)
        return decision

    def _decide(self, now: float, steady: float) -> Decision:
        self.bodies.update()
        self._adopt_pose(now)
        self._follow_lidar()
        upset, self._upset = self._upset, None
        platform, match = self.platform, MatchState() if self.hold else self.match
        if danger := platform.danger(now, self.controller.last_command, self.armed, match):
            # A robot that stands still no longer shows a lie of its senses, so it must not drive on by itself.
            self.fault = self.fault or upset or danger
            self.disarm()
            return self._stop(upset or danger)
        ages = self.ages(now, steady)
        if waiting := not (self.armed and match.plays(self.name)) or platform.status(self.armed):
            self._forget_a_dead_referee(steady)
            ages = {name: ages[name] for name in platform.vital_while_waiting(ages)}
            if not (self.armed and ages):
                return self._rest(steady)
        balancing = bool(waiting) and platform.balances and not platform.status(self.armed)
        if self._balanced and not waiting and self.controller.ready:  # A log can be verified only from a blank memory.
            self.controller.reset(self.controller.last_command)
        self._balanced = balancing
        if upset and not platform.patience:  # Even while it waits: after a hang, its watchdog has stopped it.
            decision = self._stop(upset)
        elif balancing:
            decision = self.controller.step(self._readings(now) | {TWIST.name: np.zeros(3)}, ages, None)
        elif waiting and "pose" not in ages:
            decision = self.controller.stand(platform.status(self.armed) or Status.WAITING, self._sensed(), ages, None)
        elif reason := upset or self._hindrance() or (None if waiting else self._lost_object(now)):
            decision = self._stop(reason)
        elif waiting:
            decision = self.controller.stand(self.state, self._sensed(), ages, self._position)
        elif self.goals and not self.goals.goal:  # Whatever its policy would do without one.
            readings = self._sensed() | (self.lidar.readings(now) if self.lidar else {})
            fault = self.controller.guard.fault(readings, ages, self._position)
            decision = self.controller.stop(fault or Status.NO_GOAL, readings)
        elif self.lidar:
            speed_share = partial(self.lidar.speed_share, now, "pose" in self.vital and self._has_mocap)
            readings = self.lidar.readings(now) | self._readings(now)
            decision = self.controller.step(readings, ages, self._position, speed_share)
        else:
            decision = self.controller.step(self._readings(now), ages, self._position)
        if decision.fault is None or isinstance(decision.fault, Status):
            self.fault, self._last_sound = None, steady
        else:
            # The first cause is the one worth reporting: a clock's jump is followed by missing readings.
            self.fault = self.fault or self._explain(decision.fault)
            if not platform.patience or steady - self._last_sound > platform.patience:
                self.disarm()
        return decision

    def objection(self, now: float, steady: float) -> str | None:
        """Why the guard would stop the robot at once, if it were armed. A referee may still come later."""
        if self.clock.stopped:
            return "the clock has stopped: use_sim_time is on, and /clock is silent"
        sensed = self._sensed()
        if objection := self.platform.objection(sensed):
            return objection
        if not self.platform.stays_armed:
            if self._captured:
                return "it has been captured; arm it when the match is over"
            if self._refereed and steady - self._referee_heard > self.deployment.timeout:
                return "no referee is heard, and it does not take off to wait for one"
        fault = self.controller.guard.fault(sensed, {"watchdog": steady - self.watchdog_heard}, self._position)
        return self.dispute or fault or self._stray_obstacle()

    def ages(self, now: float, steady: float) -> dict[str, float]:
        ages = {name: stream.age(now) for name, stream in self.vital.items()}
        ages["watchdog"] = steady - self.watchdog_heard
        if self._refereed:
            ages["referee"] = steady - self._referee_heard
        return ages

    @property
    def _captured(self) -> bool:
        return self.match.phase == "playing" and self.name in self.match.captured

    @property
    def _position(self) -> complex | None:
        return self.bodies.tracks.position[0, self._index] if "pose" in self.vital else None

    def _present(self, now: float) -> np.ndarray:
        """Which moving bodies the policy is told of. A drone that has landed would pass for one that still plays."""
        bodies, captured = self.bodies, self.match.captured
        in_play = ~self.deployment.kind.out_of_play(bodies.heights) & [name not in captured for name in bodies.moving]
        return in_play & (bodies.ages(now) <= self._senses.timeout)

    def _adopt_pose(self, now: float) -> None:
        """An optional pose is vital from when it is heard, until the robot is disarmed and the pose has gone."""
        if not self._pose_optional:
            return
        if now - self.tracked[self.name].heard < DISARM_SECONDS:
            self.vital["pose"] = self.tracked[self.name]
        elif not self.armed:
            self.vital.pop("pose", None)

    def _follow_lidar(self) -> None:
        if self.lidar:
            self.lidar.follow(self.armed and self.match.plays(self.name))
            if self.lidar.needed:
                self.vital[LIDAR] = self.lidar.stream

    def _stray_obstacle(self) -> str | None:
        arena = self.deployment.arena
        for name, place in zip(arena.obstacle_names, self.bodies.obstacles[0], strict=True):
            if outside(place, arena):
                return (
                    f"{name} is at x = {place.real:.2f}, y = {place.imag:.2f}, outside the arena; "
                    "move it, or check arena.size, and that motion capture is in metres from the arena's centre"
                )
        return None

    def _hindrance(self) -> str | None:
        """Why it must stop in play, beside what the guard checks."""
        if self._told and self.match.phase == "playing" and (len(self.match.memory),) != self._told:
            return "the referee has not told the game's memory; give it this policy file too"
        return "the clock has stopped" if self.clock.stopped else self.dispute

    def _lost_object(self, now: float) -> str | None:
        """A game's rules cannot do without one, and only a policy with a camera has trained to."""
        if self.blind:
            return None
        ages = dict(zip(self.bodies.moving, self.bodies.ages(now), strict=True))
        lost = (name for name in self.deployment.arena.object_names if ages[name] > self.deployment.timeout)
        return next((f"no pose of {name}" for name in lost), None)

    def _forget_a_dead_referee(self, steady: float) -> None:
        if self._refereed and steady - self._referee_heard > DISARM_SECONDS:
            self.match = MatchState()

    def _rest(self, steady: float) -> Decision:
        self._last_sound = steady
        if self.armed:
            self.fault = None
        elif self.controller.guard.halted(self.controller.last_command):
            self.controller.reset()  # Others may move it now, which would make its last targets a leap.
        return self._stop(self.state)

    def _stop(self, reason: str) -> Decision:
        return self.controller.stop(reason, self.platform.posture())

    def _sensed(self) -> Readings:
        sensed = {name: value for name, stream in self.sensors.items() if (value := stream.reading()) is not None}
        return sensed | self.platform.derived()

    def _readings(self, now: float) -> Readings:
        told = {GAME_MEMORY: np.array(self.match.memory)} if self._told else {}
        told["shirt"] = np.flatnonzero(self._viewpoint.team == self._index)
        if SIDE in self.controller.policy.spec.inputs:
            told[SIDE.name] = np.array([self._jersey, self._viewpoint.side])
        told |= {TWIST.name: self.twist.wanted(now)} if self.twist else {}
        told |= self.goals.readings() if self.goals else {}
        tracks, present, viewpoint = self.bodies.tracks, self._present(now)[None], self._viewpoint
        with np.errstate(all="ignore"):  # What is not finite is the guard's to report.
            if self.radio:
                told |= overheard(tracks, present, viewpoint, self._senses, self.radio.inbox(now))
            if self.hardware.spec.lineup:
                told |= lined_up(tracks, present, viewpoint)
            if not self.blind:
                scene = tracks, present, self.bodies.obstacles
                told |= surroundings(*scene, viewpoint, self.deployment.area, self._senses)
        return self._sensed() | told

    def _explain(self, fault: str) -> str:
        stream = self.vital.get(fault.source) if isinstance(fault, BadSource) else None
        return f"{fault}: {stream.topic} {stream.complaint}" if stream and stream.complaint else fault
