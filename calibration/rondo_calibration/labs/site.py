"""A place in a lab, and the shapes that are put there."""

from dataclasses import dataclass, replace
from typing import Any

import mujoco
import numpy as np
from numpy.random import Generator

from rondo_calibration.labs.plans import Colour, Plan

Triple = tuple[float, float, float]
FACING = {"out": [1, 0, 0, 0, 0, 1], "up": [1, 0, 0, 0, 1, 0], "down": [1, 0, 0, 0, -1, 0]}
"""A geom's x and y axes. MuJoCo lays a picture on the face of a box that its z axis points through."""
GHOST: dict[str, Any] = {"contype": 0, "conaffinity": 0, "density": 0}


def add_picture(spec: mujoco.MjSpec, picture: np.ndarray, emission: float = 0) -> str:
    """Return the name of a matt material that shows `picture`, which is uint8 `[row, column, RGB]`."""
    name, (height, width) = f"lab/{len(spec.textures)}", picture.shape[:2]
    texture = spec.add_texture(name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, width=width, height=height, nchannel=3)
    texture.data = picture.tobytes()
    material = spec.add_material(name=name, specular=0, shininess=0, emission=emission)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
    return name


@dataclass(frozen=True)
class Site:
    """Positions are (right, out, up) in metres, for someone who faces a wall: `out` runs from it towards them."""

    spec: mujoco.MjSpec
    plan: Plan
    rng: Generator
    footprints: list[np.ndarray]
    """The corners `[4, 2]`, in the arena's frame, of all that stands on the lab's floor so far."""
    origin: Triple = (0, 0, 0)
    yaw: float = 0

    @property
    def rotation(self) -> np.ndarray:
        cos, sin = np.cos(self.yaw), np.sin(self.yaw)
        return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])

    def point(self, right: float, out: float, up: float) -> np.ndarray:
        return self.rotation @ (right, -out, up) + self.origin

    def moved(self, right: float, out: float = 0, up: float = 0, turn: float = 0) -> "Site":
        return replace(self, origin=tuple(self.point(right, out, up)), yaw=self.yaw + turn)

    def claim(self, width: float, back: float, front: float) -> None:
        corners = [(-width / 2, back), (width / 2, back), (width / 2, front), (-width / 2, front)]
        self.footprints.append(np.array([self.point(*corner, 0)[:2] for corner in corners]))

    def box(self, foot: Triple, size: Triple, look: Colour | np.ndarray, facing: str = "out", glow: float = 0) -> None:
        """`foot` is the middle of its underside. A picture covers the side that is `facing`."""
        width, depth, height = size
        half = np.array([width, height, depth] if facing == "out" else size) / 2
        geom = self._add(mujoco.mjtGeom.mjGEOM_BOX, (foot[0], foot[1], foot[2] + height / 2), half, facing)
        if isinstance(look, np.ndarray):
            geom.material = add_picture(self.spec, look, glow)
        else:
            geom.rgba[:3] = np.divide(look, 255)

    def cylinder(self, centre: Triple, radius: float, length: float, colour: Colour, facing: str = "up") -> None:
        geom = self._add(mujoco.mjtGeom.mjGEOM_CYLINDER, centre, np.array([radius, length / 2, 0]), facing)
        geom.rgba[:3] = np.divide(colour, 255)

    def _add(self, kind: mujoco.mjtGeom, centre: Triple, size: np.ndarray, facing: str) -> mujoco.MjsGeom:
        axes = np.reshape(FACING[facing], (2, 3)) @ self.rotation.T
        return self.spec.worldbody.add_geom(type=kind, pos=self.point(*centre), size=size, xyaxes=axes.ravel(), **GHOST)
