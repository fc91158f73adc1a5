"""A planar lidar: its model and mounting, and the reading `scan`, which is the same whichever lidar a robot has."""

import math
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from rondo_core.angles import Yaw
from rondo_core.readings import Signal
from rondo_core.settings import Settings, suggest

SCAN = "scan"
MOST_BEAMS = 20_000


class LidarModel(Settings):
    """How a lidar that spins clockwise measures, and what its driver publishes. Lengths are in metres."""

    rate: float = Field(ge=1, le=50)
    """Revolutions a second."""
    wander: float = Field(0.03, ge=0, le=0.3)
    """The most that a revolution's speed is off that, as a share."""
    beams: int = Field(ge=16, le=MOST_BEAMS // 2)
    """In a revolution."""
    timed: bool = False
    """Its beams come at fixed times and not at fixed angles, so that their angles and their number vary."""
    range_min: float = Field(ge=0)
    range_max: float = Field(gt=0, le=1000)
    noise: float = Field(0.001, ge=0, le=1)
    """A range's standard deviation is this, plus the share `relative_noise` of the range."""
    relative_noise: float = Field(0.004, ge=0, le=1)
    scale_error: float = Field(0.02, ge=0, le=0.5)
    """The most by which one unit's ranges are all too long or too short, as a share."""
    dropout: float = Field(0.02, ge=0, le=0.9)
    """The chance that a beam gets no return from something in range."""
    no_return: Literal["infinity", "zero", "nan"] = "infinity"
    claimed_range: tuple[float, float] | None = None
    """What its driver gives as `range_min` and `range_max`, if that is not the truth."""

    @model_validator(mode="after")
    def _sees_something(self) -> "LidarModel":
        if self.range_min >= self.range_max:
            raise ValueError("range_min should be less than range_max")
        return self


LIDAR_MODELS = {
    "lds-01": LidarModel(rate=5, beams=360, range_min=0.12, range_max=3.5, scale_error=0.05, no_return="zero"),
    "lds-02": LidarModel(
        rate=10,
        wander=0.05,
        beams=230,
        timed=True,
        range_min=0.16,
        range_max=8,
        relative_noise=0.006,
        scale_error=0.03,
        dropout=0.1,
        no_return="nan",
        claimed_range=(0, 100),
    ),
}
"""The TurtleBot3's, until 2022 and since. The LDS-02 is sold as 5 Hz or more, and real ones spin at 10."""


def _by_name(model: Any) -> Any:
    if isinstance(model, str) and model not in LIDAR_MODELS:
        raise ValueError(f"no lidar '{model}' is shipped, and this is no section; {suggest(model, LIDAR_MODELS)}")
    return LIDAR_MODELS[model] if isinstance(model, str) else model


NamedLidarModel = Annotated[LidarModel, BeforeValidator(_by_name)]


class Lidar(Settings):
    """One that is mounted level on a robot."""

    model: NamedLidarModel
    position: tuple[float, float, Annotated[float, Field(gt=0, le=10)]]
    """Forward, left and up from the floor under the robot, in metres."""
    yaw: Yaw = 0.0


def off_the_robot(place: tuple[float, float, float], radius: float) -> str | None:
    """What is wrong with a lidar's x and y, which in other units would put every return far away."""
    if (reach := math.hypot(*place[:2])) > 2 * radius:
        return f"is {reach:g} m from the centre of a robot with a radius of {radius:g} m; give it in metres"
    return None


def scan_signal(sectors: int) -> Signal:
    """The nearest return in each of that many sectors about the robot, anticlockwise from the one straight ahead."""
    return Signal(name=SCAN, shape=(sectors, 3), unit=("m", "m", "1"), frame="base_link", columns=("x", "y", "present"))


def is_scan(signal: Signal) -> bool:
    """A lab's own sensor may have that name too."""
    return signal == scan_signal(signal.shape[0] or 0)


def by_sector(returns: np.ndarray, sectors: int) -> np.ndarray:
    """From points x + iy in the robot's frame to the reading of `scan_signal`."""
    returns = returns[np.argsort(abs(returns))]
    sector = np.rint(np.angle(returns) / math.tau * sectors).astype(int) % sectors
    filled, nearest = np.unique(sector, return_index=True)
    reading = np.zeros((sectors, 3), np.float32)
    reading[filled] = np.column_stack([returns[nearest].real, returns[nearest].imag, np.ones(len(filled))])
    return reading
