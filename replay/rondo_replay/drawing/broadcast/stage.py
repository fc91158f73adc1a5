"""One MuJoCo model of all that a match's video shows. It is posed from the log, and never stepped."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import mujoco
import numpy as np

from rondo_core.arena import Wall
from rondo_core.rules import TEAM_NAMES
from rondo_replay.drawing.broadcast.clip import Clip
from rondo_replay.drawing.broadcast.football import panels
from rondo_replay.drawing.colours import BOX_COLOUR, STONE, WHITE, Colour, mix
from rondo_replay.drawing.looks import Looks
from rondo_replay.drawing.rays import GROUND, HIDDEN, SOLID, Pattern, RayCaster, box_corners
from rondo_replay.match.match import Match
from rondo_sim.world.scene import JERSEY

KINDS = mujoco.mjtGeom
PILLAR = mix(STONE, WHITE, 0.3)


@dataclass(frozen=True)
class Prop:
    """A piece of a game's scenery."""

    shape: dict[str, Any]
    """A geom's attributes."""
    paint: Colour | Pattern

    @classmethod
    def bar(cls, start: np.ndarray, end: np.ndarray, radius: float, colour: Colour) -> "Prop":
        return cls({"type": KINDS.mjGEOM_CAPSULE, "size": [radius, 0, 0], "fromto": [*start, *end]}, colour)

    @classmethod
    def block(cls, wall: Wall, height: float, colour: Colour) -> "Prop":
        x, y, length, width = wall
        size = [length / 2, width / 2, height / 2]
        return cls({"type": KINDS.mjGEOM_BOX, "size": size, "pos": [x, y, height / 2]}, colour)


def wall(start: complex, end: complex, pieces: int, height: float, paint: Colour | Pattern) -> list[list[Prop]]:
    """On the left of the way from `start` to `end`. In pieces, it costs fewer rays."""
    along = (end - start) / pieces
    half, turn = np.array([abs(along), height / 5, height]) / 2, np.angle(along) / 2
    centres = start + along * (np.arange(pieces) + 0.5 + 1j * half[1] / abs(along))
    shape = {"type": KINDS.mjGEOM_BOX, "size": half, "quat": [np.cos(turn), 0, 0, np.sin(turn)]}
    return [[Prop({**shape, "pos": [each.real, each.imag, half[2]]}, paint)] for each in centres]


def sides(size: tuple[float, float]) -> list[tuple[complex, complex]]:
    """Of an arena, clockwise: at −x, +y, +x and −y."""
    half = complex(*size) / 2
    return list(pairwise([-half, -half.conjugate(), half, half.conjugate(), -half]))


class Stage:
    def __init__(
        self, match: Match, looks: list[Looks], props: list[list[Prop]], paints: Mapping[str, Colour | Pattern]
    ) -> None:
        """Each robot has one of `looks`. The `props` come in clusters, which a ray that misses one passes at once.

        `paints` take the place of the usual ones, by the names of `camera.looks`.
        """
        self._match, self._looks = match, looks
        self._spec = spec = mujoco.MjSpec()
        self._paints: list[tuple[mujoco.MjsGeom, Colour | Pattern]] = []
        for number, each in enumerate(looks):  # They come first, so they lie in order at the start of qpos.
            spec.attach(each.rest.spec.copy(), prefix=f"{number}/", frame=spec.worldbody.add_frame())
        self._add_objects(paints)
        for cluster in props:
            body = spec.worldbody.add_body()
            self._paints += [(body.add_geom(**prop.shape), prop.paint) for prop in cluster]
        self._add_ground()
        self._model = model = spec.compile()
        self._data = mujoco.MjData(model)

        roots = model.body_rootid[model.geom_bodyid]
        self._geoms = [
            np.flatnonzero(roots == root) for root in model.jnt_bodyid[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE]
        ]
        """Of each robot, and then of each object."""
        self._groups, colours = np.full(model.ngeom, SOLID), np.zeros((model.ngeom, 3))
        self._groups[roots == 0] = GROUND
        for geoms, each in zip(self._geoms, looks, strict=False):
            self._groups[geoms[~each.shown]], colours[geoms] = HIDDEN, each.colours
        for number, robot in enumerate(match.info.robots):
            jersey = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, f"{number}/{JERSEY}")
            if jersey >= 0 and (paint := paints.get(f"{TEAM_NAMES[robot.team]}_{JERSEY}")) and not callable(paint):
                colours[jersey] = paint
        for geom, paint in self._paints:
            colours[geom.id] = 0 if callable(paint) else paint
        model.geom_matid[:], model.geom_rgba[:] = -1, 1  # A ray passes through what is wholly clear.
        patterns = {geom.id: paint for geom, paint in self._paints if callable(paint)}
        self.caster = RayCaster(model, self._data, colours, patterns)

    def pose(self, clip: Clip, frame: int, obstacles: list[complex]) -> None:
        """A robot with legs whose height is not known is raised or lowered until it touches the floor."""
        model, data = self._model, self._data
        poses = [each[frame].copy() for each in (*clip.robots, *clip.objects.values())]
        model.geom_group[:] = self._groups
        for geoms, pose in zip(self._geoms, poses, strict=True):
            if np.isnan(pose[0]):
                model.geom_group[geoms] = HIDDEN
        for body, place in enumerate(obstacles):
            data.mocap_pos[body] = place.real, place.imag, 0
        data.qpos[:] = np.nan_to_num(np.concatenate(poses))
        mujoco.mj_kinematics(model, data)
        for number, (robot, track) in enumerate(zip(self._match.info.robots, clip.tracks, strict=True)):
            if robot.joints and track.flat:
                shown = self._geoms[number][self._looks[number].shown]
                data.qpos[sum(map(len, poses[:number])) + 2] -= box_corners(model, data, shown)[..., 2].min()
                mujoco.mj_kinematics(model, data)

    def _add_ground(self) -> None:
        """It alone belongs to the world's own body."""
        self._spec.worldbody.add_geom(type=KINDS.mjGEOM_PLANE, size=[0, 0, 1], pos=[0, 0, -1e-4])
        if (terrain := self._match.terrain) and (heights := self._match.terrain_heights).any():
            field = self._spec.add_hfield(name="terrain", size=[*np.divide(terrain.size, 2), heights.max(), 1])
            (field.nrow, field.ncol), field.userdata = heights.shape, heights.ravel()
            self._spec.worldbody.add_geom(type=KINDS.mjGEOM_HFIELD, hfieldname="terrain")

    def _add_objects(self, paints: Mapping[str, Colour | Pattern]) -> None:
        match, world = self._match, self._spec.worldbody
        for movable in match.area.movables:
            body = world.add_body()
            body.add_freejoint()
            if movable.shape == "ball":
                self._paints.append(
                    (
                        body.add_geom(type=KINDS.mjGEOM_SPHERE, size=[movable.radius] * 3),
                        paints.get(movable.name, panels),
                    )
                )
            else:
                self._paints.append(
                    (
                        body.add_geom(type=KINDS.mjGEOM_BOX, size=np.divide(movable.size, 2)),
                        paints.get(movable.name, BOX_COLOUR),
                    )
                )
        size = [match.info.arena.obstacle_radius, match.obstacle_height() / 2, 0]
        for _ in match.obstacles(0):
            pillar = world.add_body(mocap=True).add_geom(type=KINDS.mjGEOM_CYLINDER, size=size, pos=[0, 0, size[1]])
            self._paints.append((pillar, paints.get("obstacles", PILLAR)))
