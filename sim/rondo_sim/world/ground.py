"""Terrain in the simulator: as MuJoCo's height field, and as a table to look heights up in."""

import mujoco
import torch
from torch import Tensor

from rondo_core.terrain import Terrain
from rondo_sim.robots.contacts import FLOOR

TERRAIN = "terrain"
CLEAR = 0.002
"""The floor lies this far below the height field, in metres, or a foot on level ground would touch both."""


def add_terrain(spec: mujoco.MjSpec, terrain: Terrain) -> None:
    heights = terrain.heights()
    top = max(heights.max(), CLEAR)
    field = spec.add_hfield(name=TERRAIN, size=[terrain.size[0] / 2, terrain.size[1] / 2, top, 1])
    field.nrow, field.ncol = heights.shape
    field.userdata = (heights / top).ravel()
    spec.worldbody.add_geom(name=TERRAIN, type=mujoco.mjtGeom.mjGEOM_HFIELD, hfieldname=TERRAIN, **FLOOR)
    spec.geom("floor").pos = [0, 0, -CLEAR]


class Ground:
    def __init__(self, terrain: Terrain, device: torch.device) -> None:
        self._heights = torch.tensor(terrain.heights(), dtype=torch.float32, device=device)
        self._last = self._heights.new_tensor(self._heights.shape[::-1]) - 1
        self._size = self._heights.new_tensor(terrain.size)

    def height(self, places: Tensor) -> Tensor:
        """Of the nearest cell to each of `[..., 2]`."""
        x, y = ((places / self._size + 0.5).nan_to_num().clamp(0, 1) * self._last).round().long().unbind(-1)
        return self._heights[y, x]
