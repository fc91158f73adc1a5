"""The part of a recipe that gives its robots a camera."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from PIL import ImageColor
from pydantic import AfterValidator, Field, field_validator, model_validator

from rondo_assets import shipped_rooms
from rondo_core.camera import Camera, FrameSide
from rondo_core.errors import RondoError
from rondo_core.lens import Lens, read_camera_info
from rondo_core.robot.spec import Robot
from rondo_core.settings import Settings
from rondo_sim.config.intervals import Delays, Factors, ascending

Level = Annotated[float, Field(ge=0, le=1)]


def room_names() -> list[str]:
    return ["plain", *shipped_rooms()]


def rgb(colour: str) -> tuple[float, ...]:
    """From a CSS colour to levels from 0 to 1."""
    try:
        return tuple(level / 255 for level in ImageColor.getrgb(colour)[:3])
    except ValueError:
        raise ValueError(f"'{colour}' is no colour; use a CSS name, or one such as '#2e7d32', in quotes") from None


Colours = Annotated[tuple[Annotated[str, AfterValidator(lambda name: rgb(name) and name)], ...], Field(max_length=64)]


class Look(Settings):
    """How one kind of thing looks. Each episode draws one colour from each list. A list alone stands for `colours`."""

    colours: Colours = ()
    """Without any, it keeps its own."""
    patches: Colours = ()
    """For a ball: twelve patches, as on a football."""

    @model_validator(mode="wrap")
    @classmethod
    def _from_colours(cls, values: Any, handler: Callable[[Any], "Look"]) -> "Look":
        values = {"colours": values} if isinstance(values, str | list | tuple) else values
        return handler(values)

    @field_validator("colours", "patches", mode="before")
    @classmethod
    def _from_one(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value


class Vision(Settings):
    """From `delay` on, each episode draws its own values: within an interval, or up to a limit."""

    rooms: tuple[str, ...] = Field(("plain",), min_length=1, max_length=256)
    """Shipped rooms, room files, or `plain`. Each episode is played in one of them."""
    enlarge: float = Field(1.0, ge=0.1, le=10)
    """A factor on the rooms' size, for an arena that they are too small for."""
    looks: dict[str, Look] = Field(default_factory=dict, max_length=256, exclude_if=lambda looks: not looks)
    """By the name of a thing, such as `ball` or `floor`."""
    lens: Lens | None = None
    """A ROS `camera_info` file, whose values the recipe then holds. This and the next two default to the robot's."""
    position: tuple[float, float, float] | None = None
    pitch: float | None = Field(None, ge=-1.5, le=1.5)
    size: tuple[FrameSide, FrameSide] = (40, 30)
    delay: Delays = (0.02, 0.12)
    """Age of a frame when the policy gets it, in seconds."""
    mount_offset: float = Field(0.005, ge=0, le=0.1)
    """Along each axis, in metres."""
    mount_angle: float = Field(0.025, ge=0, le=0.2)
    """About each axis, in radians."""
    exposure: Factors = (0.7, 1.4)
    white_balance: Level = 0.1
    """On each channel's gain."""
    saturation: Factors = (0.7, 1.2)
    tone: Level = 0.3
    """Bends the mid-tones either way: 0.3 is about a gamma of 0.8 to 1.25."""
    blur: float = Field(0.45, ge=0, le=0.45)
    """A standard deviation, in pixels of the small frame."""
    shutter: float = Field(0.03, ge=0, le=0.1)
    """In seconds. A frame is smeared by the robot's turn in that time."""
    noise: Level = 0.015
    """A standard deviation, where 1 is white."""
    paint: Level = 0.1
    """On each channel of the colours of ball, robots, goals and obstacles."""
    boards: Annotated[tuple[Level, Level], AfterValidator(ascending)] = (0.6, 1.0)
    """How light the arena's walls are."""

    @field_validator("lens", mode="before")
    @classmethod
    def _from_a_file(cls, values: Any) -> Any:
        return read_camera_info(Path(values)) if isinstance(values, str) else values

    def on(self, robot: Robot) -> Camera:
        if robot.camera is None:
            raise RondoError(f"camera: the robot {robot.name} has no camera")
        if self.lens and not self.lens.has_every_ray():
            if self.lens.looks_sideways():
                raise RondoError(
                    "camera.lens: the picture's edge looks 90 degrees or more from the axis, and every pixel must "
                    "look less far; crop the picture in the camera's driver, and calibrate it again"
                )
            fisheye = "" if self.lens.model == "equidistant" else ", and with --model fisheye if it is one"
            raise RondoError(
                "camera.lens: its distortion folds back short of the picture's corners; calibrate it again with the "
                f"board in each corner{fisheye}"
            )
        own = {key: getattr(self, key) for key in Camera.model_fields if key != "neck"}
        return robot.camera.model_copy(update={key: value for key, value in own.items() if value is not None})
