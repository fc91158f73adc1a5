"""The camera that a policy was trained through."""

from typing import Annotated

from pydantic import Field

from rondo_core.lens import Lens
from rondo_core.readings import Signal
from rondo_core.settings import Settings

IMAGE = "image"
FrameSide = Annotated[int, Field(ge=16, le=256)]


class Camera(Settings):
    lens: Lens
    """At the size that it was calibrated at."""
    position: tuple[float, float, float]
    """On the robot, in metres: forward, left, and up from the floor."""
    pitch: float = Field(0.0, ge=-1.5, le=1.5)
    """Downwards, in radians."""
    size: tuple[FrameSide, FrameSide] = (40, 30)
    """Width and height of the policy's frames. Each pixel is the mean of its share of the whole, distorted picture."""

    @property
    def signal(self) -> Signal:
        shape = (self.size[1], self.size[0], 3)
        return Signal(name=IMAGE, shape=shape, dtype="uint8", frame="camera_optical", columns=("red", "green", "blue"))
