"""The adapter of a robot on legs.

On its feet, an action moves each mode of the joints away from the stance. After a fall see `Recovery`. Under a
prior it is a residual on that reference motion instead, and sets the tempo of its clock.

In an arena it also gives a velocity command, the `pace`, which the next step follows just as a
walker follows its twist. So one network's tactics are explored in metres, and its footwork in radians. With a camera,
it last turns the head.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.camera import Camera
from rondo_core.readings import AIM, JOINT_VELOCITIES, TWIST, Readings
from rondo_core.robot.drive import length
from rondo_core.robot.legs import Legs, feasible
from rondo_core.robot.spec import Robot
from rondo_core.rules import BALL
from rondo_core.standing import FALLEN_TILT, STANDING_TILT
from rondo_policies.adapters.adapter import Adapter, Plaything
from rondo_policies.adapters.balance import upwards
from rondo_policies.adapters.barrier import safe_pace
from rondo_policies.adapters.features import BODY
from rondo_policies.adapters.focus import FOCUS_SIZE
from rondo_policies.adapters.gait import Gait, freedoms, swinging
from rondo_policies.adapters.neck import GAZE_SIZE, in_the_head, neck_joints
from rondo_policies.adapters.priors.gaze import GazeReference
from rondo_policies.adapters.priors.getup import GetUpReference
from rondo_policies.adapters.recovery import Recovery
from rondo_policies.adapters.skills import BALL_SIZE, PLACE_GAIN, advised, over_the_ball
from rondo_policies.common.constants import constant
from rondo_policies.config.priors import Priors
from rondo_policies.config.settings import Training
from rondo_policies.perception.landmarks import UNCERTAINTY, misjudged, uncertainties
from rondo_policies.perception.motion import EgoMotion
from rondo_sim.env.scenario import Scenario
from rondo_sim.sensors.proprioception import GRAVITY
from rondo_sim.tasks.walk.clock import stepping
from rondo_sim.tasks.walk.course import SCAN_WIDTH
from rondo_sim.tasks.walk.task import GROUND, TWIST_ERROR

PACE_SIZE = 3
SMOOTHING = 0.6
"""The share of the way to its new target that a command goes in a step."""
REACH = 0.4
"""An action of 1 moves a mode this far, in radians."""
REACH_DOWN = 0.8
"""The same on the floor, under the prior `getup`."""
RISEN = 0.45
"""It is up again once it is upright, with every joint of its legs this near the stance."""
FOOTWORK, FOOTWORK_HEIGHT = 0.35, 0.25
"""Within about the first, in metres, the ball matters to the feet of a robot whose stance is as high as the second."""
POLAR, AXIAL, PLANAR = [False, True, False], [True, False, True], [False, True, True]
"""What a mirror negates: of a vector, of a rate of turn, and of a twist."""


class Carried(NamedTuple):
    focus: Tensor
    """The state of the tactics, which begins with the focus."""
    up: Tensor
    phase: Tensor
    pace: Tensor
    down: Tensor
    """1 from a fall until it has risen."""
    angles: Tensor
    speeds: Tensor
    rising: Tensor
    """The clock of `GetUpReference`."""
    searching: Tensor
    """The clock of `GazeReference`."""

    @property
    def aim(self) -> Tensor:
        return self.focus[:, :FOCUS_SIZE]

    def packed(self) -> Tensor:
        return torch.cat(self, -1)


@dataclass(frozen=True)
class LeggedAdapter(Adapter):
    robot: Robot
    legs: Legs
    tactics: Adapter | None
    """How it sees an arena, as a robot on wheels would. A skill has none."""
    priors: Priors
    camera: Camera | None
    berth: float | None
    """The radius that its collision barrier keeps clear, if it has one."""
    payload: float = field(compare=False)
    """The unit in which the teacher is told it, in kg."""
    gait: Gait = field(compare=False)
    rise: GetUpReference | None = field(compare=False)
    recovery: Recovery | None = field(compare=False)
    """In place of `rise`."""
    gaze: GazeReference | None = field(compare=False)

    @staticmethod
    def of(scenario: Scenario, settings: Training, team: int, tactics: Adapter | None) -> "LeggedAdapter":
        robot, equipment, named = scenario.kit(team)[0], scenario.area.equipment, settings.priors
        legs, period = robot.legs, 1 / robot.control_rate
        assert legs is not None
        camera = scenario.camera.on(robot) if scenario.camera else None
        priors = Priors(gait=named.gait, getup=named.getup, gaze=named.gaze if camera else None)
        rise = GetUpReference(legs, period, priors.getup) if priors.getup else None
        gaze = None
        if camera and equipment and priors.gaze:
            gaze = GazeReference(legs, camera, equipment[0].reach, period, priors.gaze)
        payload = 0.5 if priors.gait else max(0.5, scenario.randomisation.payload)
        gait = Gait(legs, period)
        recovery = None if rise else Recovery(robot, gait, SMOOTHING)
        barrier = settings.barrier
        berth = robot.radius + barrier.margin if tactics and barrier.enabled and barrier.on_legs else None
        return LeggedAdapter(robot, legs, tactics, priors, camera, berth, payload, gait, rise, recovery, gaze)

    @property
    def body(self) -> Robot:
        return self.robot

    @property
    def state_size(self) -> int:
        return sum(self._sizes)

    def follow(self, state: Tensor, readings: Readings) -> Tensor:
        old, period, angles = self._unpack(state), 1 / self.robot.control_rate, readings["joint_angles"]
        begun, start = length(old.phase) > 0, constant([1, 0], angles)
        up = upwards(old.up, readings["gyro"], readings["accelerometer"], period)
        bent = ((angles - self._stance(angles)) * constant(self.legs.pose("freedom") ** 2, angles)).abs()
        risen = (up[:, 2:] > math.cos(STANDING_TILT)) & (bent.amax(-1, keepdim=True) < RISEN)
        down = old.down if self.rise else torch.where(begun, old.down, 1.0)
        down = torch.where(up[:, 2:] < math.cos(FALLEN_TILT), 1.0, torch.where(risen, 0.0, down))
        speeds = readings.get(JOINT_VELOCITIES, torch.where(begun, (angles - old.angles) / period, 0.0))
        pace = old.pace
        if TWIST.name in readings:
            pace = self.gait.towards(pace, readings[TWIST.name] / constant(self.legs.top_twist, angles))
        pace = pace * (1 - down)
        return Carried(
            focus=self.tactics.follow(old.focus, self._planar(readings, pace)) if self.tactics else old.focus,
            up=up,
            phase=torch.where(begun, old.phase, start),
            pace=pace,
            down=down,
            angles=angles,
            speeds=speeds,
            rising=self.rise.follow(old.rising, up, down) if self.rise else old.rising,
            searching=torch.where(begun, self.gaze.tick(old.searching), start) if self.gaze else old.searching,
        ).packed()

    def motion(self, readings: Readings, state: Tensor) -> EgoMotion:
        """The head and the tilt are a step old, as a frame is at least."""
        old = self._unpack(state)
        up = old.up + pad(1 - length(old.up), (2, 0))
        head, rates = (values @ constant(self._neck.T, state) for values in (old.angles, old.speeds))
        wanted = old.pace * constant(self.legs.top_twist, state)
        measured = torch.cat([wanted[:, :2], (readings["gyro"] * up).sum(-1, keepdim=True)], -1)
        return EgoMotion(measured, wanted, head[:, :1], rates[:, :1], in_the_head(up, head))

    def features(self, readings: Readings, state: Tensor) -> dict[str, Tensor]:
        """`body` is mirrored with the swinging foot, and ends with `down` and then the ball. The tactics add theirs."""
        own = self._unpack(state)
        (time, hand), steps = self._beat(own), stepping(own.pace)
        joints = torch.stack([own.angles - self._stance(state), own.speeds, readings["last_command"] - own.angles], 1)
        if self.camera:
            joints = joints * (1 - self._gazing(own)[:, None])
        modes = self._modes(joints, hand[:, None]) * constant([[2.0], [0.3], [4.0]], state)
        senses = [own.up * constant([5, 5, 1], state), own.up, readings["accelerometer"] / GRAVITY - own.up]
        senses += [readings["gyro"] / 1.5, 2 * own.pace]
        felt = mirrored(torch.cat(senses, -1), 3 * POLAR + AXIAL + PLANAR, hand)
        squashed = 3 * torch.tanh(torch.cat([modes.flatten(1), felt], -1) / 3)
        if self.rise:  # One clock or the other is at rest.
            time = time + self.rise.features(own.rising)
        clock = [time, steps, own.pace[:, 1:].abs(), own.down]
        body = torch.cat([squashed, *clock, self._ball(readings, own, hand)], -1)
        planar = self.tactics.features(self._planar(readings, own.pace), own.focus) if self.tactics else {}
        if UNCERTAINTY in planar:  # It must know where it looks and how far a search has got.
            head, wing = own.angles @ constant(self._neck.T, state), self._wing(readings, own.focus)
            planar[UNCERTAINTY] = torch.cat([planar[UNCERTAINTY], head * wing.flip(-1), own.searching * wing], -1)
        return {BODY: body, **planar}

    def privileged(self, truth: Readings, state: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        own = self._unpack(state)
        (_, hand), (ahead, _, turn) = self._beat(own), self.legs.top_twist
        top = constant([ahead, ahead, turn], state)
        error = truth[TWIST_ERROR] * 4 / top if TWIST_ERROR in truth else torch.zeros_like(own.pace)
        trunk = torch.cat([(5 * truth["up"]).tanh(), 3 * truth["velocity"], truth["spin"] / 2, error], -1)
        rows = [features[BODY], mirrored(trunk, 2 * POLAR + AXIAL + PLANAR, hand)]
        rows += [
            5 * (truth["height"] / self.legs.height - 1),
            truth["payload"] / self.payload,
            15 * self._modes(truth["zeros"], hand),
        ]
        if not self.priors.gait:  # A mirror swaps the feet of each pair, and reverses each row of the scan.
            rows.append(_swapped(8 * truth["foot_heights"] / self.legs.height, 2, hand))
        if GROUND in truth:
            rows.append(_swapped(3 * truth[GROUND], SCAN_WIDTH, hand))
        if self.tactics:
            truth, real = self._planar(truth, own.pace), own.focus
            if UNCERTAINTY in features:
                real = self.tactics.follow(real, truth)
                rows += [misjudged(own.aim, real[:, :FOCUS_SIZE], self._wing(truth, real)), features[UNCERTAINTY]]
            rows.append(self.tactics.privileged(truth, real, {}))
        return torch.cat(rows, -1)

    def command(self, action: Tensor, readings: Readings, state: Tensor) -> tuple[Tensor, Tensor]:
        own, gait, limits, joints = self._unpack(state), self.gait, self.legs.limits, len(self.gait.odd)
        modes, tempo, pace, glance = action.tensor_split([joints, joints + 1, joints + 1 + PACE_SIZE], -1)
        reach = constant(REACH * (np.ones(joints) if self.priors.gait else freedoms(self.legs)), action)
        stance, last = self._stance(state), readings["last_command"]
        on_the_floor = self.recovery.reach if self.recovery else np.full(joints, REACH_DOWN)
        reach = torch.where(own.down > 0, constant(on_the_floor, action), reach)
        _, hand = self._beat(own)
        offset = mirrored(modes * reach, gait.odd.tolist(), hand) @ constant(gait.modes, action)
        phase = gait.tick(own.phase, own.pace, tempo if self.priors.gait else None)
        if (waits := self._waits(readings, own, hand, tempo)) is not None:
            phase = torch.where(waits, own.phase, phase)
        own = own._replace(phase=phase)
        target = stance + offset
        if self.priors.gait:
            target = target + self.priors.gait.scale * gait.reference(own.phase, own.pace)
        if self.rise:
            own = own._replace(rising=self.rise.tick(own.rising, tempo))
            target = target + self.rise.reference(own.rising)
        if self.recovery:
            recovering = stance + self.recovery.target(offset, last - stance, own.angles - stance, own.up)
            target = torch.where(own.down > 0, recovering, target)
        if self.camera:
            head = self._head(glance, readings, own)
            target = torch.lerp(target, head @ constant(self._neck, head), self._gazing(own))
        most = self.legs.max_joint_speed / self.robot.control_rate
        command = last + (SMOOTHING * (target - last)).clamp(-most, most)
        if self._steers:
            pace = self._by_wing(pace, readings, own)
            if self.berth:
                pace = safe_pace(feasible(pace), readings, self.legs, self.berth)
            own = own._replace(pace=self.gait.towards(own.pace, pace))
        return command.clamp(constant(limits.low, action), constant(limits.high, action)), own.packed()

    def action(self, twist: Tensor, readings: Readings, state: Tensor) -> Tensor:
        pace = self._by_wing(twist / constant(self.legs.top_twist, twist), readings, self._unpack(state))
        return pad(pace, (len(self.gait.odd) + 1, GAZE_SIZE * bool(self.camera)))

    def scope(self, teacher: str, features: Mapping[str, Tensor]) -> Tensor:
        joints, pace = advised(teacher, features[BODY], self._footwork / self.legs.height)
        parts = [joints] * (len(self.gait.odd) + 1) + [pace] * (PACE_SIZE * self._steers)
        return torch.cat(parts + [0 * pace] * (GAZE_SIZE * bool(self.camera)), -1)

    @property
    def _sizes(self) -> list[int]:
        focus = self.tactics.state_size if self.tactics else FOCUS_SIZE
        return [focus, 3, 2, PACE_SIZE, 1, len(self.gait.odd), len(self.gait.odd), 1, 2]

    @property
    def _steers(self) -> bool:
        """Whether an action gives a pace."""
        return bool(self.tactics)

    @property
    def _footwork(self) -> float:
        return FOOTWORK if self.priors.gait else FOOTWORK * self.legs.height / FOOTWORK_HEIGHT

    @property
    def _neck(self) -> np.ndarray:
        assert self.camera is not None
        return neck_joints(self.legs, self.camera)

    def _unpack(self, state: Tensor) -> Carried:
        return Carried(*state.split(self._sizes, -1))

    def _stance(self, like: Tensor) -> Tensor:
        return constant(self.legs.pose("stance"), like)

    def _beat(self, own: Carried) -> tuple[Tensor, Tensor]:
        """The gait clock as the networks see it, and the hand of their mirror. After a fall both rest."""
        hand = swinging(own.phase)
        if self.priors.gait:
            return 2 * own.phase * hand * stepping(own.pace), hand
        return 2 * own.phase * hand * (1 - own.down), torch.where(own.down > 0, 1.0, hand)

    def _waits(self, readings: Readings, own: Carried, hand: Tensor, tempo: Tensor) -> Tensor | None:
        """Where the gait clock stands still."""
        if self.priors.gait or not (self.tactics or AIM.name in readings):
            return None
        return over_the_ball(self._ball(readings, own, hand), own.pace)

    def _head(self, glance: Tensor, readings: Readings, own: Carried) -> Tensor:
        """Its pan and tilt."""
        head = glance * self._wing(readings, own.focus).flip(-1)
        return self.gaze.angles(head, own.aim, uncertainties(readings)[:, -1, :1], own.searching) if self.gaze else head

    def _gazing(self, own: Carried) -> Tensor:
        """`[robot, joint]`: 1 for those of the head, which the footwork neither feels nor moves until it falls."""
        return (1 - own.down) * constant(self._neck.sum(0), own.down)

    def _modes(self, joints: Tensor, hand: Tensor) -> Tensor:
        return mirrored(joints @ constant(self.gait.modes.T, joints), self.gait.odd.tolist(), hand)

    def _wing(self, readings: Readings, focus: Tensor) -> Tensor:
        assert self.tactics is not None
        return self.tactics.handedness(readings, focus)

    def _by_wing(self, pace: Tensor, readings: Readings, own: Carried) -> Tensor:
        """Between the robot's frame and that of the tactics, which may be mirrored."""
        return mirrored(pace, PLANAR, self._wing(readings, own.focus)[:, 1:])

    def _planar(self, readings: Readings, pace: Tensor) -> Readings:
        """As a robot on wheels would have them. Legs have no odometry, so the pace stands in for it."""
        twist = (pace * constant(self.legs.top_twist, pace))[:, ::2]
        return readings | {"odometry": twist, "last_command": twist}

    def _ball(self, readings: Readings, own: Carried, hand: Tensor) -> Tensor:
        """How near the ball or the nearest object is, and by that much its place, velocity and way to any goal."""
        plaything = self.tactics.plaything(readings, own.focus) if self.tactics else None
        felt = 1 - own.down
        if AIM.name in readings:
            ball = readings[BALL].sum(-2)
            plaything, felt = Plaything(ball[:, :2], ball[:, 2:4], readings[AIM.name]), felt * ball[:, 4:]
        if not plaything:
            return pad(0 * hand, (0, BALL_SIZE - 1))
        place, velocity, aim = plaything
        near = torch.exp(-(length(place) / self._footwork).square()) * felt
        details = torch.cat([place * (PLACE_GAIN / self._footwork), velocity.tanh(), aim], -1)
        return torch.cat([near, near * mirrored(details, 3 * POLAR[:2], hand)], -1)


def in_use(legs: Legs, priors: Priors) -> np.ndarray:
    """Which modes an action moves, and last whether it sets a tempo: on its feet, and then after a fall."""
    free = freedoms(legs) > 0
    return np.array([[*(free | bool(priors.gait)), bool(priors.gait)], [*np.ones_like(free), bool(priors.getup)]])


def mirrored(values: Tensor, odd: list[bool], hand: Tensor) -> Tensor:
    """Negate the `odd` columns where `hand` is -1."""
    return values * (1 + (hand - 1) * constant(odd, values))


def _swapped(values: Tensor, width: int, hand: Tensor) -> Tensor:
    """Reverse each run of `width` columns where `hand` is -1."""
    return torch.where(hand > 0, values, values.unflatten(-1, (-1, width)).flip(-1).flatten(-2))
