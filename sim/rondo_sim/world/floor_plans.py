"""Walls within the arena, which may differ from world to world."""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from rondo_core.arena import Arena, Wall
from rondo_sim.config.world import WorldConfig
from rondo_sim.robots.contacts import STANDING
from rondo_sim.robots.plant import Fields

WALL = "inner wall {}"
"""The name of each one's geom."""
HEIGHT, COLOUR = 0.5, [0.8, 0.8, 0.78, 1]
SPARE = 0.01
"""The side of a wall that a world has no use for, in metres. It stands outside the arena."""


@dataclass(frozen=True)
class FloorPlans:
    """A model has as many walls as any world, each as large as in any, so that MuJoCo's bounds hold for all."""

    config: WorldConfig
    walls: Sequence[tuple[Wall, ...]]
    """Each world's, or the one tuple of them all."""

    def arena(self, world: int) -> Arena:
        return self.config.arena.model_copy(update={"walls": self.walls[world % len(self.walls)]})

    @property
    def varied(self) -> bool:
        return len(set(self.walls)) > 1

    def table(self) -> np.ndarray:
        """`[world or 1, wall, 4]`: x, y, half the length and half the width. A row of zeros is no wall."""
        table = np.zeros((len(self.walls), max(map(len, self.walls)), 4))
        for rows, walls in zip(table, self.walls, strict=True):
            rows[: len(walls)] = np.reshape(walls, (-1, 4)) * [1, 1, 0.5, 0.5]
        return table

    def modelled(self) -> WorldConfig:
        """What the model is built from."""
        walls = self.walls[0]
        if self.varied:
            walls = tuple((0.0, 0.0, 2 * x, 2 * y) for x, y in self.table()[..., 2:].max(0).tolist())
        return self.config.model_copy(update={"arena": self.config.arena.model_copy(update={"walls": walls})})

    def vary(self, model: mujoco.MjModel, fields: Fields) -> None:
        """Give each world its own, in a model of `modelled`."""
        table, geoms = self.table(), wall_geoms(model)
        table[table[..., 2] == 0] = *self.config.arena.size, SPARE, SPARE
        for name, values in (("geom_pos", table[..., :2]), ("geom_size", table[..., 2:])):
            fields.setdefault(name, np.repeat(getattr(model, name)[None], len(table), 0))[:, geoms, :2] = values


def add_inner_walls(spec: mujoco.MjSpec, walls: Sequence[Wall]) -> None:
    for number, (x, y, length, width) in enumerate(walls):
        size, place = [length / 2, width / 2, HEIGHT / 2], [x, y, HEIGHT / 2]
        kind = mujoco.mjtGeom.mjGEOM_BOX
        spec.worldbody.add_geom(name=WALL.format(number), type=kind, size=size, pos=place, rgba=COLOUR, **STANDING)


def wall_geoms(model: mujoco.MjModel) -> list[int]:
    return [geom for geom in range(model.ngeom) if model.geom(geom).name.startswith(WALL.format(""))]
