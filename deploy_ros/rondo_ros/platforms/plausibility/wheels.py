"""A robot on wheels: its pose against its odometry, its commands and, if it has one, its IMU."""

import cmath
import math
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rondo_ros.config.deployment import Deployment
from rondo_ros.inputs.bodies import Bodies
from rondo_ros.inputs.imu_stream import ImuStream
from rondo_ros.inputs.rotations import lean, tilt
from rondo_ros.inputs.sightings import Sighting
from rondo_ros.inputs.stream import Stream
from rondo_ros.platforms.plausibility.contacts import Contacts
from rondo_ros.platforms.plausibility.monitor import FROZEN, LASTING_SECONDS, WRONG_BODY, Monitor, tipped
from rondo_ros.platforms.plausibility.trace import STEP, WINDOWS, falls_short, integral, shared_times

TWIST = ("linear_x", "linear_y", "angular_z")
GRAVITY = 9.81
PUSH_SPEED, PUSH_TURN_RATE = 0.6, 3.0
"""What a push or a collision may add to its motion, in m/s and rad/s."""
MOST_TILT, MOST_LEAN = 0.35, 0.5
"""In radians: of its pose, and of the force on its IMU, which braking leans as well."""
LIFT_METRES, LIFT_ACCELERATION = 0.05, 1.2
ROCKING_RATE = 0.3
"""A robot that chatters rolls or pitches faster than this, in rad/s."""
LEAST_TRAVEL, LEAST_TURN = 0.015, 0.1
"""In half a window, in metres and radians: several times motion capture's noise."""
LONGEST_GAP = 0.25
"""Across a longer one, in seconds, there is no telling how it has turned."""
STANDSTILL_METRES = 0.05
TURN_ERROR, JOLTED_TURN_ERROR = 0.15, 0.35
"""A pose's turn and a gyro's differ by less than this many radians: on an open floor, and in a contact."""


class WheelMonitor(Monitor):
    """Wheels that turn while the pose stays are a robot that is blocked, but only where something can block it."""

    def __init__(self, deployment: Deployment, name: str, bodies: Bodies, odometry: Stream) -> None:
        hardware = deployment.hardware(name)
        signal, imu = hardware.spec.outputs[0], hardware.profile.imu
        self._to_twist = np.array([[float(part == column) for column in signal.columns] for part in TWIST])
        forwards, left, turn = self._to_twist @ hardware.spec.limits.high
        top = math.hypot(forwards, left)
        super().__init__(deployment, name, bodies, top + PUSH_SPEED, turn + PUSH_TURN_RATE)
        self._contacts = Contacts(deployment, bodies, name, 2 * top)
        self._wheels, self._imu = odometry, ImuStream(imu.resolve(name), imu) if imu else None
        self.witnesses = [self._imu] if self._imu else []
        self._odometry, self._inertial = self._trace(self._wheels), self._trace(self._imu)
        self._commands, self._touches = self._trace(), self._trace()
        self._floor: float | None = None
        """The height of its pose when play began."""
        self._anchor = self._reckoned = complex(math.inf)
        """Where its pose has stayed, and where its wheels have gone from there."""

    def reset(self) -> None:
        super().reset()
        self._anchor = self._reckoned = complex(math.inf)
        self._floor = self._pose.value.height if self._pose.value else None

    def objection(self) -> str | None:
        if self._pose.value and (angle := tilt(self._pose.value.orientation)) > MOST_TILT:
            return tipped(angle)
        return _leaning(self._imu.value[3:]) if self._imu and self._imu.value is not None else None

    def _sighted(self, sighting: Sighting, stamp: float) -> None:
        super()._sighted(sighting, stamp)
        self._floor = sighting.height if self._floor is None else self._floor

    def _note(self, now: float, command: np.ndarray) -> None:
        seconds = now - self._commands.end if self._commands else 0.0
        self._commands.add(command.tolist(), now)
        if (pose := self._pose.value) and self._wheels.value is not None:
            way = complex(*(self._to_twist @ self._wheels.value)[:2]) * pose.heading
            touches = (True, True) if self._contacts.untracked_robots else self._contacts.touching(now, way)
            self._touches.add(touches, now)
            if abs(pose.position - self._anchor) > STANDSTILL_METRES:
                self._anchor = self._reckoned = pose.position
            self._reckoned += way * seconds if cmath.isfinite(way) else 0

    def _reckoned_out(self) -> str | None:
        """An untracked robot may be blocking it anywhere, but that is no excuse for leaving the arena."""
        stayed = abs(self._reckoned - self._anchor) > 4 * STANDSTILL_METRES
        if stayed and self._contacts.untracked_robots and self._guard.fault({}, {}, self._reckoned):
            return f"its pose has stayed while its wheels went beyond the geofence; {WRONG_BODY}"
        return None

    def _check(self, now: float) -> str | None:
        return self._handled() or self._felt() or self._disagreement(now) or self._reckoned_out()

    def _handled(self) -> str | None:
        heights, tilts = self._lasting()
        if tilts.min() > MOST_TILT:
            return tipped(tilts[-1])
        if self._floor is not None and abs(heights - self._floor).min() > max(LIFT_METRES, self._radius / 3):
            change = heights[-1] - self._floor
            return f"its pose's height has changed by {change:+.2f} m; is it lifted, or does motion capture have y up?"
        return None

    def _felt(self) -> str | None:
        """The same from the IMU alone. Wheels that slip chatter, and slow samples can catch one phase of that."""
        inertial = self._inertial
        if not (recent := inertial.last(0.4)).size:
            return None
        if all(leanings := [_leaning(force) for force in recent[:, 3:]]):
            return leanings[-1]
        usual = np.median(inertial.last(min(WINDOWS[-1], inertial.end - inertial.start))[:, 3:], axis=0)
        rates, forces = np.hsplit(inertial.last(LASTING_SECONDS), 2)
        surge = forces - usual
        steady = np.ptp(surge[:, 2]) < abs(surge[:, 2]).max() and abs(rates[:, :2]).max() < ROCKING_RATE
        upright = np.hypot(surge[:, 0], surge[:, 1]) < abs(surge[:, 2]) / 2
        lifted = steady and (upright & (abs(surge[:, 2]) > LIFT_ACCELERATION)).all()
        return "its IMU feels it being lifted" if lifted else None

    def _disagreement(self, now: float) -> str | None:
        times = shared_times(self._poses, self._odometry)
        if len(times) < 2 or not self._touches:
            return None
        x, y, _, yaw, _ = self._poses.at(times)
        place = x + 1j * y

        def path(twists: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            forwards, left, turn = self._to_twist @ twists
            return integral((forwards + 1j * left) * np.exp(1j * yaw)), integral(turn)

        (rolled, steered), (sent, sent_turn) = path(self._odometry.at(times)), path(self._commands.at(times))
        touched, blocked = self._touches.at(times) > 0
        blocked |= _pushed(place, rolled)
        frozen, skew = self._frozen_windows(), self._skew(now, self._wheels, self._imu)
        short = partial(falls_short, skew=skew)
        counts = self._odometry.last(WINDOWS[0])
        # Others can shove a robot along on wheels that are still, but those would not be still in every digit.
        shoved = None if counts.size and (counts == counts[0]).all() else touched
        for seen, wheels, commanded, least, excused in (
            (place, rolled, sent, LEAST_TRAVEL, blocked),
            (yaw, steered, sent_turn, LEAST_TURN, touched),
        ):
            if falls_short(seen, wheels, least / 2, windows=frozen, skew=0):
                return FROZEN
            if short(seen, wheels, least, excused) and short(seen, commanded, least, excused):
                return f"its pose does not follow its wheels, and nothing blocks it; {WRONG_BODY}"
            dead = short(wheels, seen, 2 * least, shoved) and short(wheels, commanded, 2 * least)
            if dead and not short(seen, commanded, 2 * least):
                return f"its odometry does not follow its pose and its commands; has {self._wheels.topic} frozen?"
        if self._turns_otherwise(times, yaw, steered, touched, skew):
            return f"its pose turns otherwise than its gyro and its wheels; {WRONG_BODY}"
        return None

    def _turns_otherwise(
        self, times: np.ndarray, yaw: np.ndarray, steered: np.ndarray, touched: np.ndarray, skew: int
    ) -> bool:
        """Than its gyro and its wheels, which agree. No contact explains that, and a bad gyro stops no robot."""
        if not self._inertial or self._inertial.end < times[-1] - 2 * STEP:
            return False
        felt = integral(self._inertial.at(times)[2])
        for seconds in WINDOWS:
            window = slice(-1 - max(round(seconds / STEP), 2 * skew + 8), None)
            gap = max(trace.longest_gap(times[window][0]) for trace in (self._poses, self._inertial, self._odometry))
            if gap > LONGEST_GAP or len(times) < 2 * skew + 8:
                return False
            most = JOLTED_TURN_ERROR if touched[window].any() else TURN_ERROR
            most += 0.03 * seconds + 0.05 * np.ptp(felt[window])
            if (off := _apart(yaw[window], felt[window], skew)) > most:
                most += _apart(felt[window], steered[window], skew)
                if min(off, _apart(yaw[window], steered[window], skew)) > most:
                    return True
        return False


def _apart(one: np.ndarray, other: np.ndarray, skew: int) -> float:
    """How far two paths on the grid drift apart, at the skew that fits them best."""
    middle = one[skew:-skew]
    return float(np.ptp(middle - sliding_window_view(other, len(middle)), axis=1).min())


def _leaning(force: np.ndarray) -> str | None:
    """Of a robot that rests on its side, as the size of the force shows."""
    angle, resting = lean(force.tolist()), abs(math.hypot(*force) / GRAVITY - 1) < 0.2
    return f"its IMU leans by {math.degrees(angle):.0f}°; is it tipped over?" if resting and angle > MOST_LEAN else None


def _pushed(place: np.ndarray, rolled: np.ndarray) -> np.ndarray:
    """The mask of times at which it slides faster than its wheels would explain in any frame."""
    made, claimed = (path[2:] - path[:-2] for path in (place, rolled))
    return np.pad(abs(made - claimed) > 2 * abs(claimed) + LEAST_TRAVEL, (2, 0))
