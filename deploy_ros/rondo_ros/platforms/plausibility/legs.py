"""A humanoid: its pose against its IMU, and its joints against their targets. A fall is no fault."""

import math
from collections.abc import Mapping

import numpy as np

from rondo_core.controller import JOINT_ANGLES
from rondo_core.standing import STANDING_TILT
from rondo_ros.config.deployment import Deployment
from rondo_ros.inputs.bodies import Bodies
from rondo_ros.inputs.rotations import UNTURNED, Quaternion, about, conjugate, lean, product, rotate, tilt
from rondo_ros.inputs.sightings import Sighting
from rondo_ros.inputs.stream import Stream
from rondo_ros.platforms.plausibility.monitor import FROZEN, WRONG_BODY, Monitor
from rondo_ros.platforms.plausibility.trace import STEP, Trace, shared_times

FALL_SPEED, FALL_TURN_RATE = 3.0, 12.0
"""In m/s and rad/s."""
WINDOW_SECONDS = 0.6
LONGEST_GAP = 0.1
"""Across a longer one, in seconds, there is no telling how a trunk has swayed."""
MOST_LEAN = 0.7
"""Of the mean force on its IMU, as its pose has that, in radians."""
MOST_WANDER = 0.06
"""The standard deviation of the turn between its pose's orientation and its gyro's, in radians."""
LEAST_SWAY, FROZEN_SWAY = 0.03, 0.015
"""A trunk whose orientation has this standard deviation, in radians, visibly sways; and does so to a frozen pose."""
LIFT_SHARE, NEAR_STANCE = 0.3, 0.5
"""It is lifted when its trunk is higher by this share than when it stood, within this many radians of the stance."""
SILENT_SECONDS, LEAST_MOVE = 0.5, 0.05
"""Servos answer within this time to targets that move by this many radians."""


class LegMonitor(Monitor):
    def __init__(self, deployment: Deployment, name: str, bodies: Bodies, sensors: Mapping[str, Stream]) -> None:
        super().__init__(deployment, name, bodies, FALL_SPEED, FALL_TURN_RATE)
        self._joints, self._accelerometer = sensors[JOINT_ANGLES], sensors["accelerometer"]
        self._seen, self._felt, self._forces = self._trace(), self._trace(), self._trace()
        """Orientations by its pose and by its gyro, and the force on its IMU in the arena's frame."""
        self._by_pose = self._by_gyro = UNTURNED
        self._standing_height: float | None = None
        sensors["gyro"].watchers.append(self._turn)

    def reset(self) -> None:
        super().reset()
        self._standing_height = None

    def objection(self) -> str | None:
        force = self._accelerometer.reading()
        if force is None or not self._pose.value:
            return None
        return self._upside(rotate(self._pose.value.orientation, force.tolist()))

    def _sighted(self, sighting: Sighting, stamp: float) -> None:
        super()._sighted(sighting, stamp)
        self._by_pose = _nearest(sighting.orientation, self._by_pose)
        self._seen.add(self._by_pose, stamp)

    def _turn(self, rates: np.ndarray, stamp: float) -> None:
        turn = rates * (stamp - self._felt.end if self._felt else 0.0)
        if np.isfinite(turn).all():
            self._by_gyro = product(self._by_gyro, about(turn.tolist()))
            self._felt.add(self._by_gyro, stamp)

    def _note(self, now: float, command: np.ndarray) -> None:
        sighting, force, angles = self._pose.value, self._accelerometer.reading(), self._joints.value
        if not (self._poses and sighting) or force is None or angles is None or self._pose.age(now) > 3 * STEP:
            return
        self._forces.add(rotate(sighting.orientation, force.tolist()), now)
        stands = tilt(sighting.orientation) < STANDING_TILT and abs(angles - self._guard.stance).max() < NEAR_STANCE
        if stands and self._standing_height is None:
            self._standing_height = sighting.height

    def _check(self, now: float) -> str | None:
        heights, _ = self._lasting()
        if (standing := self._standing_height) is not None:
            rise = heights.min() - standing
            if rise > LIFT_SHARE * max(standing, 2 * self._radius):
                return f"its pose is {rise:.2f} m higher than it stands; is it lifted?"
        forces = self._forces.last(WINDOW_SECONDS)
        return (forces.size and self._upside(forces.mean(0))) or self._disagreement(now)

    def _upside(self, force: np.ndarray | tuple[float, ...]) -> str | None:
        if (angle := lean(list(force))) > MOST_LEAN:
            return (
                f"its pose and its IMU differ by {math.degrees(angle):.0f}° on which way is up; "
                "is the pose another body's, or does motion capture have y up?"
            )
        return None

    def _disagreement(self, now: float) -> str | None:
        times = shared_times(self._seen, self._felt)[-1 - round(WINDOW_SECONDS / STEP) :]
        if not times.size or times[-1] - times[0] < WINDOW_SECONDS - STEP / 2:
            return None
        if max(trace.longest_gap(times[0]) for trace in (self._seen, self._felt)) > LONGEST_GAP:
            return None
        times = np.linspace(times[0], times[-1], 2 * len(times))
        seen, felt = _unit(self._seen.at(times)), _unit(self._felt.at(times))
        if self._frozen_windows() and _sway(felt[:, len(times) // 6 :]) > FROZEN_SWAY:
            return FROZEN
        # Either half alone may be a motion that has only just begun, or ended, for the sensor that is less late.
        halves = slice(0, len(times) // 2), slice(len(times) // 2, None)
        if all(_sway(felt[:, half]) > max(LEAST_SWAY, 2.5 * _sway(seen[:, half])) for half in halves):
            return f"its pose is still while its gyro sways; {WRONG_BODY}"
        # If both tell of one body, the turn from one to the other stays the same, whatever frames they began in.
        most = 2 * self._skew(now, self._accelerometer)
        skews = np.arange(-most, most + 1) * STEP / 2
        skewed = _unit(self._felt.at(times + skews[:, None]))
        offsets = np.array(product(seen[:, None], conjugate(skewed)))
        if min(_sway(offsets[:, skew]) for skew in range(len(skews))) > MOST_WANDER + 0.3 * _sway(felt):
            return f"its pose turns otherwise than its gyro; {WRONG_BODY}"
        return None


class ServoBus:
    """A driver whose bus is dead goes on publishing the last angles under fresh stamps."""

    def __init__(self, joints: Stream) -> None:
        self._joints, self._targets = joints, Trace()
        self._angles: np.ndarray | None = None

    def reset(self) -> None:
        self._targets.clear()

    def fault(self, now: float, targets: np.ndarray) -> str | None:
        """At each control step, with the last targets that were sent."""
        if self._joints.value is self._angles:  # Silence is the guard's to report.
            return None
        before, self._angles = self._angles, self._joints.value
        if before is None or self._angles is None or not targets.size or not np.array_equal(before, self._angles):
            self._targets.clear()
            return None
        self._targets.add(targets.tolist(), now)
        sent = self._targets.last(max(SILENT_SECONDS, self._targets.end - self._targets.start))
        # The newest may not have reached the servos yet.
        if sent.size and np.ptp(sent[: len(sent) // 2 + 1], axis=0).max() > LEAST_MOVE:
            return f"no joint on {self._joints.topic} follows its target; is the servos' bus dead, or their power off?"
        return None


def _nearest(orientation: Quaternion, last: Quaternion) -> Quaternion:
    """Of the two quaternions of an orientation, the one that can be interpolated with the last."""
    sign = math.copysign(1, sum(a * b for a, b in zip(orientation, last, strict=True)))
    return sign * orientation[0], sign * orientation[1], sign * orientation[2], sign * orientation[3]


def _unit(quaternions: np.ndarray) -> np.ndarray:
    return quaternions / np.linalg.norm(quaternions, axis=0)


def _sway(quaternions: np.ndarray) -> float:
    """The root mean square angle of orientations `[4, time]` from their mean."""
    return 2 * math.sqrt(quaternions.var(axis=1).sum())
