"""How much of a robot blue's lidars see."""

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.rules import BLUE, RED
from rondo_sim.config.world import WorldConfig
from rondo_sim.sensors.lidar.outlines import outlines
from rondo_sim.world.builder import compose


def silhouette(config: WorldConfig) -> float:
    """The radius of a disc that holds it, for the widest robot of either team, in metres.

    It refuses robots that cannot be seen, or not told from an obstacle by their width.
    """
    lidar, few = config.kit(BLUE)[0].lidar, config.model_copy(update={"teams": (1, len(config.kit(RED)))})
    assert lidar is not None
    cut, radii = outlines(compose(few), few, [lidar.position[2]]), []
    for body, robot in enumerate(few.everyone):
        circles, sides = (cut.places[(cut.body == body) & (cut.round == kind)] for kind in (True, False))
        centres = np.concatenate([circles[:, :2], sides.reshape(-1, 2)])
        if not len(centres):
            raise RondoError(
                f"a lidar {lidar.position[2]:g} m high passes over a {robot.name}; use other robots, or lower it"
            )
        reaches = np.hypot(*(centres - (centres.min(0) + centres.max(0)) / 2).T)
        radii.append(round(float((reaches + np.pad(circles[:, 2], (0, 2 * len(sides)))).max()), 3))
    if config.arena.obstacles and 2 * max(radii) > config.arena.obstacle_radius:
        raise RondoError(
            f"arena.obstacle_radius: a lidar tells obstacles from robots by their width; set it to {2 * max(radii):g} "
            "or more"
        )
    return max(radii)
