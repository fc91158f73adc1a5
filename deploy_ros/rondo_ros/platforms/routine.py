"""The excitation routine: commands that bring out a robot's delays, gains and friction, within set bounds."""

import cmath
import math

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.readings import Readings
from rondo_ros.config.deployment import Hardware
from rondo_ros.config.options import Options

HOME = "home"
"""A reading: the middle of its circle, in the robot's frame and as a share of the radius."""
TURN_BACK, HEAD_HOME = 0.5, 0.7
"""Beyond these shares of the radius it only drives inwards, and then also leaves off turning at random."""
CYCLE_SECONDS = 600
SPEEDS = (0.2, 12.0)
"""Of a free joint's target, in rad/s. The slowest show its friction, and the fastest the limit of its torque."""
SQUAT_RATES = (0.23, 0.61, 1.13)
"""In Hz. They stay below the rate at which the trunk rocks on the ankles."""
WAYPOINTS = 0.45
"""A drone's waypoints lie within this share of the radius. The rest is room for it to overshoot and drift."""
HOMING_GAIN = 0.3
"""The velocity with which it returns to its planned path, for each metre that it is off, in 1/s."""


class Routine:
    """It takes a policy's place in a controller. A stop clears its memory, and so starts it again.

    That holds the count of its steps, and 1 while it drives its script backwards.
    """

    roams = True
    """Whether it moves the robot about, which then needs its pose and has to stay in a circle."""

    def __init__(self, hardware: Hardware, options: Options) -> None:
        self.spec, self._unloaded, self._options = hardware.spec, hardware.profile.unloaded, options
        if unknown := sorted({*self._unloaded} - {*self.spec.outputs[0].columns}):
            raise RondoError(f"the profile's 'unloaded' names {unknown[0]}, which is no joint of {self.spec.robot}")
        self._script = self._new_script(np.random.default_rng(0), self.spec.control_rate)

    def blank_memory(self, robots: int) -> np.ndarray:
        return np.zeros((robots, 2))

    def run(self, readings: Readings, memory: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        [(step, backwards)] = memory
        command, backwards = self._steer(int(step) % len(self._script), readings, bool(backwards))
        return command[None], np.array([[step + 1, backwards]])

    def _new_script(self, rng: np.random.Generator, rate: float) -> np.ndarray:
        """The commands of one cycle, `[step, column]`, at `rate` steps a second."""
        raise RondoError("the routine is for two wheels, legs or rotors, and the profile's platform is none of these")

    def _steer(self, step: int, readings: Readings, backwards: bool) -> tuple[np.ndarray, bool]:
        return self._script[step], False


class WheelRoutine(Routine):
    def _new_script(self, rng: np.random.Generator, rate: float) -> np.ndarray:
        """Each wheel leaps between speeds. Slow ones tell a dead band from a gain, and dashes show the radius."""
        slow, dash = rng.choice(3, 10 * CYCLE_SECONDS, p=[0.3, 0.25, 0.45]) == np.arange(2)[:, None]
        holds = np.ceil(rng.uniform(0.1, 0.7, len(slow)) * np.where(dash, 2.5, 1) * rate).astype(int)
        speeds = rng.uniform(-1, 1, (2, len(holds))) * np.where(slow, 0.35, 1)
        left, right = np.where(dash, np.sign(speeds[0]) * (1 - 0.3 * abs(speeds)), speeds)
        twists = np.stack([left + right, right - left], -1) / 2 * self.spec.limits.high
        return np.repeat(twists, holds, 0)[: round(CYCLE_SECONDS * rate)]

    def _steer(self, step: int, readings: Readings, backwards: bool) -> tuple[np.ndarray, bool]:
        command = self._script[step]
        [(ahead, left)], (top_speed, top_turn) = readings[HOME], self.spec.limits.high
        if (out := math.hypot(ahead, left)) > TURN_BACK:
            backwards = command[0] * ahead < 0
        command = command * [-1 if backwards else 1, 1]
        if out > HEAD_HOME:
            command = np.array([0.6 * top_speed * ahead, math.copysign(0.3 * top_turn, ahead) * left]) / out
        return command, backwards


class FlightRoutine(Routine):
    """Its script's velocities sum to a path that stays near the middle, so it is safe however late they take effect."""

    def __init__(self, hardware: Hardware, options: Options) -> None:
        super().__init__(hardware, options)
        self._path = (np.cumsum(self._script, 0) - self._script) / self.spec.control_rate

    def _new_script(self, rng: np.random.Generator, rate: float) -> np.ndarray:
        """It dashes between waypoints, and at times hovers. Turns back at top speed show how far it will lean."""
        radius, top_speed = self._options.radius, min(self.spec.limits.high)
        velocities: list[complex] = []
        place = 0j

        def fly_to(waypoint: complex, speed: float) -> None:
            steps = max(1, math.ceil(abs(waypoint - place) / speed * rate))
            velocities.extend([(waypoint - place) * rate / steps] * steps)

        while len(velocities) < CYCLE_SECONDS * rate:
            # Mostly across the middle, and within two seconds' flight, as only changes of velocity show much.
            reach = min(WAYPOINTS * radius, top_speed) * rng.uniform(0.6, 1)
            waypoint = cmath.rect(reach, cmath.phase(-place) + rng.normal(0, 0.8))
            fly_to(waypoint, top_speed * min(1, rng.uniform(0.3, 1.6)))
            velocities.extend([0j] * round(max(0, rng.uniform(-1.2, 0.6)) * rate))
            place = waypoint
        fly_to(0j, top_speed / 2)
        return np.column_stack([np.real(velocities), np.imag(velocities)])

    def _steer(self, step: int, readings: Readings, backwards: bool) -> tuple[np.ndarray, bool]:
        command = self._script[step] + HOMING_GAIN * (self._path[step] + self._options.radius * readings[HOME][0])
        return command / max(1, math.hypot(*command) / min(self.spec.limits.high)), False


class LegRoutine(Routine):
    roams = False

    def _new_script(self, rng: np.random.Generator, rate: float) -> np.ndarray:
        """It squats on the line from its stance to its crouch, while its `unloaded` joints leap, creep and rest."""
        poses, swing = self.spec.limits.poses, self._options.swing
        assert poses
        time, stance = np.arange(round(CYCLE_SECONDS * rate)) / rate, np.array(poses.stance)
        down = poses.crouch - stance
        depth = np.mean([1 - np.cos(2 * np.pi * each * time) for each in SQUAT_RATES], 0) / 2
        offsets = depth[:, None] * down * min(1, swing / max(abs(down).max(), 1e-9))
        for joint in np.flatnonzero([name in self._unloaded for name in self.spec.outputs[0].columns]):
            offsets[:, joint] = _wander(rng, len(time), rate, swing)
        return stance + offsets


def _wander(rng: np.random.Generator, steps: int, rate: float, swing: float) -> np.ndarray:
    """From 0 to one angle after another within ±`swing`, each at its own speed."""
    moves, angle = [np.zeros(1)], 0.0
    for _ in range(math.ceil(steps / rate / 0.2)):
        hold, speed = math.ceil(rng.uniform(0.2, 0.6) * rate), math.exp(rng.uniform(*np.log(SPEEDS)))
        most = speed / rate * np.arange(1, hold + 1)
        moves.append(angle + np.clip(rng.uniform(-swing, swing) - angle, -most, most))
        angle = moves[-1][-1]
    return np.concatenate(moves)[:steps]
