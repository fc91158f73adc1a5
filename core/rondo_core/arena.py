"""The arena: a walled rectangle with obstacles in it. Its frame has the origin at the centre and z up."""

import math
import re
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, field_validator

from rondo_core.readings import OBSTACLES, OPPONENTS, TEAMMATES, WALLS, Signal, moving_bodies, objects
from rondo_core.settings import Settings
from rondo_core.sight import Screens, SightLines

LONGEST_SIDE = 10_000
MOST_WALLS = 10_000
Side = Annotated[float, Field(ge=1, le=LONGEST_SIDE)]
Place = Annotated[float, Field(ge=-LONGEST_SIDE, le=LONGEST_SIDE)]
Extent = Annotated[float, Field(gt=0, le=LONGEST_SIDE)]
Wall = tuple[Place, Place, Extent, Extent]
"""A rectangle along the axes: the x and y of its centre, its length along x and its width along y."""
Length = Annotated[float, Field(ge=0.01, le=10)]


class Movable(Settings):
    """An object that robots can push, and that motion capture tracks."""

    name: str = Field(pattern=r"^[A-Za-z]\w{0,63}$")
    shape: Literal["box", "ball"] = "box"
    size: tuple[Length, Length, Length] = (0.3, 0.3, 0.15)
    """A box's length, width and height, in metres."""
    mass: float = Field(1.0, ge=0.001, le=1000)
    """A box's, in kg. A ball's mass and friction are those of `randomisation`."""
    friction: float = Field(0.5, ge=0.01, le=2)
    """Of a box on the floor."""
    radius: Length = 0.05
    """A ball's, in metres."""

    @property
    def reach(self) -> float:
        """The radius of the circle that it stands within."""
        return self.radius if self.shape == "ball" else math.hypot(*self.size[:2]) / 2


class Arena(Settings):
    size: tuple[Side, Side] = (3.0, 3.0)
    """Length along x and width along y, in metres."""
    obstacles: int = Field(3, ge=0, le=10_000)
    """Number of upright cylinders that block motion and sight."""
    obstacle_radius: float = Field(0.15, ge=0.01, le=10)
    """In metres."""
    objects: tuple[Movable, ...] = Field((), max_length=32, exclude_if=lambda objects: not objects)
    """In a lab's own game, and in hide-and-seek."""
    walls: tuple[Wall, ...] = Field((), max_length=MOST_WALLS, exclude_if=lambda walls: not walls)
    """Those within it, in navigation and hide-and-seek."""
    map: str | None = Field(None, exclude=True)
    """A ROS map's YAML or a MovingAI map. As a recipe or a roster is read, its size and walls take its place."""
    map_cell: Length = Field(0.6, exclude=True)
    """The width of a MovingAI map's cells, in metres."""

    @field_validator("objects")
    @classmethod
    def _named_apart(cls, objects: tuple[Movable, ...]) -> tuple[Movable, ...]:
        names = [each.name for each in objects]
        for name in names:
            if names.count(name) > 1 or re.fullmatch(r"(blue|red|obstacle)\d+|floor|world", name):
                raise ValueError(f"'{name}' names something else too; give each object a name of its own")
        return objects

    @property
    def object_names(self) -> list[str]:
        return [each.name for each in self.objects]

    @property
    def obstacle_names(self) -> list[str]:
        return [f"obstacle{number + 1}" for number in range(self.obstacles)]


class PlayingArea:
    """An arena as a game has laid it out. Lengths are in metres, and points are x + iy in the arena's frame."""

    has_obstacles = True
    """Whether robots have a reading of obstacles."""
    walled = True
    """If not, the reading `walls` and the geofence are of the arena's edge, and nothing stands there."""
    takes_walls = False
    """Whether the arena may have further `walls`, of which motion capture tells a robot nothing."""
    motion_capture = True
    """If not, blue's robots read only their own senses and messages, and know where they are from their odometry."""
    sight: SightLines | None = None
    """If set, a robot senses opponents only along these, and objects only within their range."""

    def __init__(self, arena: Arena, *equipment: Movable) -> None:
        if arena.map:
            raise ValueError("arena.map is read only from a recipe or a roster; here give arena.walls")
        if arena.walls and not self.takes_walls:
            raise ValueError("arena.walls and arena.map are for navigation and hide-and-seek; leave them out")
        self.arena, self.equipment = arena, equipment
        """The game's own objects. Each has a reading of its name."""
        self.movables = (*equipment, *arena.objects)
        """All that moves but the robots, in the order in which it follows them among the bodies."""
        self.marks: dict[Signal, list[tuple[float, ...]]] = {}
        """Readings of fixed places. A row is x and y, as blue has them, and any further columns."""
        self.goal_ends: float | None = None
        """If goals mark the two ends, they stand at ± this x."""
        self.lines: list[tuple[complex, complex]] = []
        """The two ends of each straight line that is marked on the floor."""
        self.circles: list[tuple[complex, float]] = []
        """The centre and the radius of each round one."""

    def tracks(self, team: int) -> bool:
        """Whether motion capture serves that team's robots. It always serves red, which comes second."""
        return self.motion_capture or bool(team)

    def signals(self, team: int) -> tuple[Signal, ...]:
        """What a team's robots are told of it."""
        if not self.tracks(team):
            return ()
        obstacles = [OBSTACLES] if self.has_obstacles else []
        further = [objects(len(self.arena.objects))] if self.arena.objects else []
        equipment = [moving_bodies(each.name) for each in self.equipment]
        return WALLS, TEAMMATES, OPPONENTS, *obstacles, *further, *equipment, *self.marks

    def fixtures(self, place: complex) -> list[complex]:
        """The offsets to the nearest point of each wall, and of whatever else is solid and fixed but the obstacles."""
        axes = zip((1 + 0j, 1j), (place.real, place.imag), self.arena.size, strict=True)
        walls = [way * side * max(1e-3, size / 2 - side * own) for way, own, size in axes for side in (-1, 1)]
        centres, _, halves = self._inner_walls
        offsets, halves = (each[0].view(float) for each in (centres - place, halves))
        inner = (offsets - offsets.clip(-halves, halves)).view(complex)
        return (walls if self.walled else []) + inner.tolist()

    def screens(self, position: np.ndarray, heading: np.ndarray) -> Screens:
        """The inner walls and the boxes, given the poses `[world, body]` of bodies that end with the `movables`."""
        first = position.shape[1] - len(self.movables)
        boxes = position[:, first:], heading[:, first:], np.array([self.box_halves], complex)
        parts = zip(self._inner_walls, boxes, strict=True)
        return Screens(
            *(np.hstack([np.broadcast_to(each, (len(position), each.shape[1])) for each in pair]) for pair in parts)
        )

    @property
    def box_halves(self) -> list[complex]:
        """Half the length and half the width of each of the `movables`, or 0 for a ball."""
        return [complex(*each.size[:2]) / 2 * (each.shape == "box") for each in self.movables]

    @cached_property
    def _inner_walls(self) -> Screens:
        centres, sides = np.array(self.arena.walls, float).reshape(1, -1, 4).view(complex).transpose(2, 0, 1).copy()
        return Screens(centres, np.ones_like(centres), sides / 2)


class Density(Settings):
    """An arena that grows with the teams. Both keys are for each robot of either team. The arena is square."""

    area: float = Field(2.25, ge=0.01, le=5000)
    """In m²."""
    obstacles: float = Field(0.5, ge=0, le=100)

    def arena(self, robots: int) -> dict[str, Any]:
        """The keys of `Arena` that follow for that many robots."""
        side = max(1.0, round(math.sqrt(self.area * robots), 2))
        return {"size": (side, side), "obstacles": int(self.obstacles * robots)}
