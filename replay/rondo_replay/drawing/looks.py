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
        rgba = np.array(
            [model.mat_rgba[own] if own >= 0 else model.geom_rgba[geom] for geom, own in enumerate(model.geom_matid)]
        ).reshape(-1, 4)
        self.shown = (model.geom_group < UNDRAWN) & (rgba[:, 3] > 0)
        self.colours = BLACK_LEVEL + (255 - BLACK_LEVEL) * rgba[:, :3]
        self.colours[[model.geom(index).name == JERSEY for index in range(model.ngeom)]] = JERSEYS[team]

    def of_kind(self, *kinds: mujoco.mjtGeom) -> np.ndarray:
        """The mask of those that are shown."""
        return self.shown & np.isin(self.model.geom_type, [int(kind) for kind in kinds])


@cache
def _compiled(robot: Robot) -> mujoco.MjModel:
    return drivable(robot).compile()
