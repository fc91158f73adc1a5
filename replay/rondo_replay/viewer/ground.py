"""The arena: floor, walls, obstacles, objects, any beliefs, and the game's scenery."""

import numpy as np
import rerun as rr
from scipy.spatial.transform import Rotation

from rondo_core.arena import Movable
from rondo_replay.drawing import colours
from rondo_replay.drawing.colours import BALL_COLOUR, BOX_COLOUR
from rondo_replay.games import game_of
from rondo_replay.match.match import Match
from rondo_replay.match.track import in_space
from rondo_replay.viewer.stream import ARENA, Stream, child

BOARD_HEIGHT = 0.08
SOLID = rr.components.FillMode.Solid


def add_ground(stream: Stream, match: Match) -> None:
    stream.always(ARENA, rr.ViewCoordinates.RIGHT_HAND_Z_UP)
    for movable in match.area.movables:
        folder = ARENA if movable in match.area.equipment else f"{ARENA}/objects"
        _add_object(stream, match, movable, child(folder, movable.name))
    if match.info.game.solo:  # Its floor has no end, and the viewer's own grid stands for it.
        return
    game, (length, width) = game_of(match), match.info.arena.size
    depth = max(length, width) / 200
    floor = rr.Boxes3D(sizes=[length, width, depth], centers=[0, 0, -0.6 * depth], colors=game.floor, fill_mode=SOLID)
    stream.always(f"{ARENA}/floor", floor)
    sizes = 2 * [[length + 2 * depth, depth, BOARD_HEIGHT], [depth, width, BOARD_HEIGHT]]
    middles = np.outer([1, -1], [1j * (width + depth), length + depth]).ravel() / 2
    walls = rr.Boxes3D(sizes=sizes, centers=in_space(middles, BOARD_HEIGHT / 2), colors=colours.STEEL, fill_mode=SOLID)
    stream.always(f"{ARENA}/walls", walls)
    _add_inner_walls(stream, match)
    _add_obstacles(stream, match)
    _add_beliefs(stream, match)
    for name, shapes in game.scenery().items():
        stream.always(child(ARENA, name), shapes)


def _add_inner_walls(stream: Stream, match: Match) -> None:
    if len(walls := np.array(match.info.arena.walls)):
        heights = np.full(len(walls), match.obstacle_height())
        sizes, centres = np.column_stack([walls[:, 2:], heights]), np.column_stack([walls[:, :2], heights / 2])
        boxes = rr.Boxes3D(sizes=sizes, centers=centres, colors=colours.STONE, fill_mode=SOLID)
        stream.always(f"{ARENA}/inner_walls", boxes)


def _add_obstacles(stream: Stream, match: Match) -> None:
    arena, height = match.info.arena, match.obstacle_height()
    for episode in match.episodes:
        if len(places := np.array(match.obstacles((episode.start + episode.end) / 2), complex)):
            pillars = rr.Cylinders3D(
                lengths=np.full(len(places), height),
                radii=np.full(len(places), arena.obstacle_radius),
                centers=in_space(places, height / 2),
                colors=colours.STONE,
                fill_mode=SOLID,
            )
            stream.at(episode.start, f"{ARENA}/obstacles", pillars)


def _add_object(stream: Stream, match: Match, movable: Movable, entity: str) -> None:
    if not len(track := match.tracks[movable.name]):
        return
    shape: rr.AsComponents
    if movable.shape == "ball":
        shape, height = rr.Ellipsoids3D(radii=[movable.radius], colors=BALL_COLOUR, fill_mode=SOLID), movable.radius
    else:
        shape, height = rr.Boxes3D(sizes=movable.size, colors=BOX_COLOUR, fill_mode=SOLID), movable.size[2] / 2
    stream.always(entity, shape)
    turns = Rotation.from_rotvec(np.outer(np.angle(track.at(track.time)[1]), [0, 0, 1]))
    stream.move(track.time, entity, in_space(track.position, np.maximum(track.attitude[:, 0], height)), turns)


def _add_beliefs(stream: Stream, match: Match) -> None:
    """Each at two standard deviations, and gold while it is measured."""
    if not len(beliefs := match.beliefs):
        return
    long, short = (axis.ravel() for axis in beliefs.axes)
    ellipses = rr.Ellipsoids3D.columns(
        half_sizes=np.column_stack([2 * abs(long), 2 * abs(short), np.full(len(long), 1e-3)]),
        centers=in_space(beliefs.position.ravel(), 0.01),
        quaternions=Rotation.from_rotvec(np.outer(np.angle(long), [0, 0, 1])).as_quat(),
        colors=packed(np.where(beliefs.seen.reshape(-1, 1), colours.GOLD, colours.TEAMS[1])),
    )
    stream.over(beliefs.time, f"{ARENA}/beliefs", ellipses.partition([beliefs.seen.shape[1]] * len(beliefs)))


def packed(rgb: np.ndarray) -> np.ndarray:
    """From `[..., 3]` to Rerun's opaque RGBA in one integer."""
    return (rgb @ [1 << 24, 1 << 16, 1 << 8] + 255).astype(np.uint32)
