"""What is seen of a robot's model, in its team's colours."""

from functools import cache

import mujoco
import numpy as np

from rondo_core.robot.spec import Robot
from rondo_replay.drawing.colours import JERSEYS
from rondo_sim.robots.model_file import UNDRAWN
from rondo_sim.robots.models.drivable import drivable
from rondo_sim.world.scene import JERSEY

BLACK_LEVEL = 26
"""Added to the darkest parts, whose faces could not be told apart otherwise."""


class Looks:
    """Arrays are `[geom, ...]`."""

    def __init__(self, robot: Robot, team: int) -> None:
        self.model = model = _compiled(robot)
        rgba = geom_colours(model)
        self.shown = (model.geom_group < UNDRAWN) & (rgba[:, 3] > 0)
        self.colours = BLACK_LEVEL + (255 - BLACK_LEVEL) * rgba[:, :3]
        self.colours[[model.geom(index).name == JERSEY for index in range(model.ngeom)]] = JERSEYS[team]

    def of_kind(self, *kinds: mujoco.mjtGeom) -> np.ndarray:
        """The mask of those that are shown."""
        return self.shown & np.isin(self.model.geom_type, [int(kind) for kind in kinds])


def geom_colours(model: mujoco.MjModel) -> np.ndarray:
    """RGBA from 0 to 1, `[geom, 4]`: its material's, or else its own."""
    rgba, has_material = model.geom_rgba.copy(), model.geom_matid >= 0
    rgba[has_material] = model.mat_rgba[model.geom_matid[has_material]]
    return rgba


@cache
def _compiled(robot: Robot) -> mujoco.MjModel:
    return drivable(robot).compile()
