"""Solids and the ball, with a depth buffer: a robot's parts pass through each other, so no order would paint them."""

import cv2
import numpy as np

from rondo_replay.drawing.broadcast.camera import NEAR, Box, Camera
from rondo_replay.drawing.broadcast.football import Football
from rondo_replay.drawing.broadcast.light import Light
from rondo_replay.drawing.broadcast.solids import FACES, Solids

OVERSAMPLING = 2
FACE_BITS = 2 ** FACES.bit_length() - 1
_FACE_NUMBERS = np.arange(FACES, dtype=np.int32)[:, None]


class Raster:
    """A transparent layer, oversampled. Its depths are nearness, 1 / z, which is linear across a plane's pixels."""

    def __init__(self, size: tuple[int, int]) -> None:
        columns, rows = (
            (np.arange(side * OVERSAMPLING, dtype=np.float32) + 0.5) / OVERSAMPLING - side / 2 for side in size
        )
        self._rays = np.stack(np.broadcast_arrays(columns, rows[:, None], np.float32(1)))
        """`[3, row, column]`: pixels from the middle of the picture, and 1."""
        self._nearness = np.zeros(self._rays.shape[1:], np.float32)
        self._colours = np.zeros(self._rays.shape[1:], np.uint32)
        self._used: list[Box] = []

    def clear(self) -> None:
        for box in self._used:
            self._nearness[_fine(box)] = 0
        self._used = []

    def nearness(self, box: Box) -> np.ndarray:
        """For each of the picture's pixels there; 0 where nothing is drawn."""
        return self._nearness[_fine(box)][::OVERSAMPLING, ::OVERSAMPLING]

    def draw_solids(self, solids: Solids, camera: Camera, light: Light) -> None:
        outlines, ahead = camera.project(solids.corners), camera.local(solids.corners)[..., 2].min(1) > NEAR
        if not ahead.any() or (box := camera.box(outlines[ahead])) is None:
            return
        self._used.append(box)
        normals, reach = solids.planes
        clearance = reach + (normals @ (solids.centres - camera.position)[..., None])[..., 0]
        clearance[abs(clearance) < 1e-6] = 1e-6
        planes = normals @ camera.rotation.T / clearance[..., None] / [camera.focal, camera.focal, 1]
        # Those that face the camera come first.
        order = np.arange(len(planes))[:, None], np.argsort(clearance, axis=1)
        planes, facing = planes[order].astype(np.float32), (clearance < 0).sum(1).tolist()
        shades = light.shade(solids.colours[:, None], normals[order], camera)
        edges = np.hstack([np.floor(outlines.min(1)), np.ceil(outlines.max(1)) + 1]).clip(0, camera.size * 2)
        for index, (left, top, right, bottom) in enumerate((OVERSAMPLING * edges.astype(int)).tolist()):
            if ahead[index] and facing[index] and left < right and top < bottom:
                self._draw_solid((slice(top, bottom), slice(left, right)), planes[index], facing[index], shades[index])

    def draw_ball(self, ball: Football, camera: Camera, light: Light) -> None:
        centre = camera.local(ball.centre)
        if centre[2] < NEAR + ball.radius or (box := camera.box(camera.project(ball.outline), 3)) is None:
            return
        self._used.append(box)
        fine = _fine(box)
        rays = np.moveaxis(self._rays[:, fine[0], fine[1]], 0, -1) / [camera.focal, camera.focal, 1]
        lengths, along = np.einsum("...i,...i", rays, rays), rays @ centre
        spread = along**2 - lengths * (centre @ centre - ball.radius**2)
        depth = (along - np.sqrt(spread.clip(min=0))) / lengths
        seen = (spread > 0) & (depth * self._nearness[fine] < 1)
        normals = (rays[seen] * depth[seen, None] - centre) / ball.radius @ camera.rotation
        self._nearness[fine][seen] = 1 / depth[seen]
        self._colours[fine][seen] = light.shade(ball.colours(normals), normals, camera)

    def lay_over(self, picture: np.ndarray) -> None:
        """Move the layer's colours onto `picture`. The depths stay until `clear`."""
        for box in self._used:
            under, colours = picture[box], self._colours[_fine(box)]
            layer = colours.view(np.uint8).reshape(*colours.shape, 4)
            blend(under, cv2.resize(layer, under.shape[1::-1], interpolation=cv2.INTER_AREA))
            colours[:] = 0

    def _draw_solid(self, fine: Box, planes: np.ndarray, facing: int, shades: np.ndarray) -> None:
        """A ray enters at the last of the planes that face the camera, and hits if it has not yet left by another."""
        known = self._nearness[fine]
        crossings = planes @ self._rays[:, fine[0], fine[1]].reshape(3, -1)
        # A face's number rides in the lowest bits of its depth, because argmin is many times slower than min.
        bits = crossings[:facing].view(np.int32)
        bits &= ~FACE_BITS
        bits |= _FACE_NUMBERS[:facing]
        enters, leaves = crossings[:facing].min(0).reshape(known.shape), crossings[facing:].max(0).reshape(known.shape)
        seen = enters > np.maximum(leaves, known)
        np.copyto(known, enters, where=seen)
        np.copyto(self._colours[fine], shades.take(enters.view(np.int32) & FACE_BITS), where=seen)


def blend(under: np.ndarray, layer: np.ndarray) -> None:
    """Lay RGBA, whose colours are already scaled by its alpha, over RGB."""
    through = cv2.multiply(under, cv2.cvtColor(~layer[..., 3], cv2.COLOR_GRAY2RGB), scale=1 / 255)
    under[:] = cv2.add(through, cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB))


def _fine(box: Box) -> Box:
    rows, columns = (slice(OVERSAMPLING * each.start, OVERSAMPLING * each.stop) for each in box)
    return rows, columns
