"""A robot on wheels: its pose against its odometry, its commands and, if it has one, its IMU."""

import math
from collections.abc import Mapping

import numpy as np

from rondo_ros.bodies import Bodies
from rondo_ros.deployment import Deployment
from rondo_ros.plausibility.contacts import Contacts
from rondo_ros.plausibility.monitor import FROZEN, WRONG_BODY, Monitor, tipped
from rondo_ros.plausibility.trace import STEP, WINDOWS, falls_short, integral, shared_times
from rondo_ros.rotations import lean, tilt
from rondo_ros.sightings import Sighting
from rondo_ros.stream import Stream

IMU = "imu"
TWIST = ("linear_x", "linear_y", "angular_z")
PUSH_SPEED = 0.6
"""What a push or a collision may add to its speed, in m/s."""
MOST_TILT, MOST_LEAN = 0.35, 0.5
"""In radians: of its pose, and of the force on its IMU, which braking leans as well."""
LIFT_METRES, LIFT_ACCELERATION = 0.05, 1.2
LEAST_TRAVEL, LEAST_TURN = 0.015, 0.1
"""In half a window, in metres and radians: several times motion capture's noise."""
TURN_ERROR, SKEW_SECONDS = 0.3, 0.1
"""A pose's turn and a gyro's differ by less than this many radians, beside what stamps this far apart explain."""


class WheelMonitor(Monitor):
    """Wheels that turn while the pose stays are a robot that is blocked, but only where something can block it."""

    def __init__(self, deployment: Deployment, name: str, bodies: Bodies, sensors: Mapping[str, Stream]) -> None:
        spec = deployment.lineup.spec(name)
        signal = spec.outputs[0]
        self._to_twist = np.array([[float(part == column) for column in signal.columns] for part in TWIST])
        top = math.hypot(*(self._to_twist @ spec.limits.high)[:2])
        super().__init__(deployment, name, bodies, sensors, top + PUSH_SPEED)
        self._contacts = Contacts(deployment, bodies, name, 2 * top)
        self._wheels, self._imu = sensors["odometry"], sensors.get(IMU)
        self._odometry, self._inertial = self._trace(self._wheels), self._trace(self._imu)
        self._commands, self._touches = self._trace(), self._trace()
        self._floor: float | None = None
        """The height of its pose when play began."""

    def reset(self) -> None:
        super().reset()
        self._floor = self._pose.value.height if self._pose.value else None

    def objection(self) -> str | None:
        if self._pose.value and (angle := tilt(self._pose.value.orientation)) > MOST_TILT:
            return tipped(angle)
        return self._leaning(self._imu.value[3:]) if self._imu and self._imu.value is not None else None

    def _sighted(self, sighting: Sighting, stamp: float) -> None:
        super()._sighted(sighting, stamp)
        self._floor = sighting.height if self._floor is None else self._floor

    def _note(self, now: float, command: np.ndarray) -> None:
        self._commands.add(command.tolist(), now)
        if self._pose.value and self._wheels.value is not None:
            way = complex(*(self._to_twist @ self._wheels.value)[:2]) * self._pose.value.heading
            self._touches.add(self._contacts.touching(now, way), now)

    def _check(self, now: float) -> str | None:
        return self._handled() or self._felt() or self._disagreement()

    def _handled(self) -> str | None:
        heights, tilts = self._lasting()
        if tilts.min() > MOST_TILT:
            return tipped(tilts[-1])
        if self._floor is not None and abs(heights - self._floor).min() > max(LIFT_METRES, self._radius / 3):
            change = heights[-1] - self._floor
            return f"its pose's height has changed by {change:+.2f} m; is it lifted, or does motion capture have y up?"
        return None

    def _felt(self) -> str | None:
        """The same from the IMU alone. Medians pass over the blows of a collision."""
        if not (recent := self._inertial.last(0.4)).size:
            return None
        if leaning := self._leaning(np.median(recent[:, 3:], axis=0)):
            return leaning
        upwards = self._inertial.last(min(WINDOWS[-1], self._inertial.end - self._inertial.start))[:, 5]
        surge = self._inertial.last(0.15)[:, 5] - np.median(upwards)
        if surge.min() > LIFT_ACCELERATION or surge.max() < -LIFT_ACCELERATION:
            return "its IMU feels it being lifted"
        return None

    def _leaning(self, force: np.ndarray) -> str | None:
        angle = lean(force.tolist())
        return f"its IMU leans by {math.degrees(angle):.0f}°; is it tipped over?" if angle > MOST_LEAN else None

    def _disagreement(self) -> str | None:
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
        frozen = self._frozen_windows()
        for seen, wheels, commanded, least, excused in (
            (place, rolled, sent, LEAST_TRAVEL, blocked),
            (yaw, steered, sent_turn, LEAST_TURN, touched),
        ):
            if falls_short(seen, wheels, least / 2, windows=frozen):
                return FROZEN
            if falls_short(seen, wheels, least, excused):
                return f"its pose does not follow its wheels, and nothing blocks it; {WRONG_BODY}"
            dead = falls_short(wheels, seen, 2 * least, touched) and falls_short(wheels, commanded, 2 * least)
            if dead and not falls_short(seen, commanded, 2 * least):
                return f"its odometry does not follow its pose and its commands; has {self._wheels.topic} frozen?"
        if self._turns_otherwise(times, yaw, steered):
            return f"its pose turns otherwise than its gyro and its wheels; {WRONG_BODY}"
        return None

    def _turns_otherwise(self, times: np.ndarray, yaw: np.ndarray, steered: np.ndarray) -> bool:
        """No contact explains that. The wheels have the casting vote, so that a bad gyro stops no robot."""
        if not self._inertial or self._inertial.end < times[-1] - 2 * STEP:
            return False
        rates = self._inertial.at(times)[2]
        felt = integral(rates)
        for seconds in WINDOWS:
            first = max(0, len(times) - 1 - round(seconds / STEP))
            seen, by_gyro, by_wheels = (each[-1] - each[first] for each in (yaw, felt, steered))
            skew = SKEW_SECONDS * (abs(rates[first : first + 3]).max() + abs(rates[-3:]).max())
            most = TURN_ERROR + skew + 0.1 * seconds + 0.1 * abs(by_gyro)
            if min(abs(seen - by_gyro), abs(seen - by_wheels)) > most:
                return True
        return False
