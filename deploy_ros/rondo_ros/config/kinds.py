"""What every node of a match has to know of its kind of robot. How one robot is driven is up to its `Platform`."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.flight import HEIGHT_TOLERANCE, SILENCE_SECONDS, Flight
from rondo_core.guard import GuardSettings
from rondo_core.policy_file import Limits
from rondo_core.profile import Profile
from rondo_core.readings import Signal
from rondo_core.yaml_file import YamlFile
from rondo_ros.config.dimensions import METRES, MOST_GROWTH

WORLD_VELOCITY = Signal(name="command", shape=(3,), unit=("m/s",) * 3, frame="world", columns=("x", "y", "z"))


class RobotKind:
    """The defaults are those of a robot that stays on the floor."""

    spatial = False
    """Whether logs keep each body's height and whole orientation."""
    shares_pose = False
    """Whether a robot's pose comes from its driver, unless the roster names a rigid body for it."""
    derived_readings: tuple[str, ...] = ()
    """Those of its own body that its platform works out, so that no profile gives them a topic."""
    command: Signal | None = None
    """What its driver is sent, if that is not the policy's output."""
    arm_service = "arm"
    heeds_scans = False
    """Whether a lidar's plane stays level, and its command is a twist that a collision monitor can slow."""

    def check_guard(self, guard: GuardSettings, roster: YamlFile) -> None:
        """Refuse settings that would not protect it."""

    def check_profile(self, profile: Profile, path: Path, policy: Path) -> None:
        """Refuse a profile with which it could not be stopped."""

    def out_of_play(self, heights: np.ndarray) -> np.ndarray:
        """The mask of the bodies that have left the game, by the heights of their poses."""
        return np.zeros(len(heights), bool)

    def awaited(self, heights: Mapping[str, np.ndarray]) -> str:
        """What a match still waits for, given the height of each robot that a policy drives."""
        return ""

    def real_speed(self, trained: list[float]) -> float:
        """From the multiples of its top speed at which some policies trained, that which its real driver allows."""
        return min(1, *trained)


class WheeledKind(RobotKind):
    """Also any other robot that a command of zeros stops."""

    heeds_scans = True


class LeggedKind(RobotKind):
    spatial = True


class AerialKind(RobotKind):
    spatial = shares_pose = True
    derived_readings = ("odometry",)
    command = WORLD_VELOCITY
    arm_service = "policy/arm"  # A Crazyflie's driver has the name /<robot>/arm for itself.

    def __init__(self, flight: Flight) -> None:
        self._flight = flight

    def check_guard(self, guard: GuardSettings, roster: YamlFile) -> None:
        height = self._flight.height
        if guard.timeout > SILENCE_SECONDS / 2:
            raise RondoError(
                f"{roster}: guard.timeout should be at most {SILENCE_SECONDS / 2:g} s for drones, "
                f"which stop their motors after {SILENCE_SECONDS:g} s without a command"
            )
        if guard.ceiling and guard.ceiling <= (least := height + HEIGHT_TOLERANCE):
            raise RondoError(f"{roster}: guard.ceiling should be over {least:g} m, as the policy flies at {height:g} m")
        if guard.ceiling and guard.ceiling > MOST_GROWTH * height:
            raise roster.error(("guard", "ceiling"), f"is no ceiling for a policy that flies at {height:g} m; {METRES}")

    def check_profile(self, profile: Profile, path: Path, policy: Path) -> None:
        if profile.flight is None:
            raise RondoError(f"{path} has no 'flight', which {policy} needs in order to land")

    def out_of_play(self, heights: np.ndarray) -> np.ndarray:
        return self._flight.below(heights)

    def awaited(self, heights: Mapping[str, np.ndarray]) -> str:
        late = [name for name, height in heights.items() if not self._flight.reached(height)]
        return f"waiting for {', '.join(late)} to fly at {self._flight.height:g} m" if late else ""

    def real_speed(self, trained: list[float]) -> float:
        return max(trained)


def kind_of(limits: Limits) -> RobotKind:
    if limits.flight:
        return AerialKind(limits.flight)
    return LeggedKind() if limits.poses else WheeledKind()
