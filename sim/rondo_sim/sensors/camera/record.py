"""The looks of one world's episode, as a log keeps them."""

import numpy as np
from scipy.spatial.transform import Rotation

from rondo_core.log.scenery import MOST_FITTINGS, Fitting, SceneryRecord
from rondo_sim.sensors.camera.renderer import BOARD_HEIGHT
from rondo_sim.sensors.camera.scenery import Scenery
from rondo_sim.sensors.camera.shapes import CUBE, CYLINDER, SPHERE

SHAPES = {SPHERE: "ellipsoid", CYLINDER: "cylinder", CUBE: "box"}
BOARD_THICKNESS = 0.01


def record(scenery: Scenery, world: int) -> SceneryRecord:
    looks = {
        name: values[world].cpu().double().round(decimals=4).tolist() for name, values in vars(scenery.looks).items()
    }
    shapes, area, paints = scenery.shapes, scenery.simulation.scenario.area, [each[:3] for each in looks["paint"]]
    fittings = _boards(area.arena.size, looks["boards"]) if area.walled else []
    for shape in np.flatnonzero(shapes.body == scenery.history.shape[2] - 1):
        sizes = np.linalg.norm(shapes.axes[shape], axis=0)
        turn = Rotation.from_matrix(shapes.axes[shape] / sizes).as_quat(scalar_first=True)
        pose = {"position": shapes.position[shape].round(4).tolist(), "orientation": turn.round(5).tolist()}
        fittings.append(
            Fitting(shape=SHAPES[shapes.kind[shape]], half_size=sizes.tolist(), colour=paints[shape], **pose)
        )
    patterns = zip(scenery.things, looks["patches"], strict=True)
    return SceneryRecord(
        room=scenery.settings.rooms[int(looks["room"])],
        enlarge=scenery.settings.enlarge,
        floor=looks["floor"][:3] if looks["floor"][3] else None,
        lines=(looks["lines"][:3], looks["lines"][3]) if looks["lines"][3] else None,
        colours={thing: paint for thing, paint in zip(scenery.things, paints, strict=True) if thing},
        patches={thing: (colour, share) for thing, (*colour, share) in patterns if share},
        fittings=fittings[:MOST_FITTINGS],
    )


def _boards(size: tuple[float, float], colour: list[float]) -> list[Fitting]:
    half, boards = np.array([*size, BOARD_HEIGHT]) / 2, []
    for outwards in np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]]):
        position, sizes = (
            outwards * (half + BOARD_THICKNESS / 2) + [0, 0, half[2]],
            np.where(outwards, BOARD_THICKNESS / 2, half),
        )
        boards.append(
            Fitting(
                shape="box",
                position=position.tolist(),
                orientation=(1, 0, 0, 0),
                half_size=sizes.tolist(),
                colour=colour,
            )
        )
    return boards
