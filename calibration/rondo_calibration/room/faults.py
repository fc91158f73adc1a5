"""Faults of a room that good PSNR hides: fog, a wrong scale or floor, and what no photo saw."""

import numpy as np

from rondo_calibration.room.field import Field
from rondo_calibration.room.sightlines import leave

MAX_FOG, MAX_UNSEEN, MAX_FLOOR_ERROR = 0.1, 0.1, 0.08
HAND_HEIGHTS = (0.6, 2.3)
"""Between which the highest photos of a room are taken, in metres."""
CELLS = 32
SIDES = ("+x", "+y", "-x", "-y")


class Survey:
    """From a robot's rays, and the field's `Sight` along them."""

    def __init__(
        self, field: Field, origins: np.ndarray, directions: np.ndarray, depth: np.ndarray, front: np.ndarray
    ) -> None:
        rise, points = directions[:, 2], origins + depth[:, None] * directions
        level, down = (rise > 0) & (rise < 0.4), rise < -0.5
        self.fog = float((front < leave(field.clear, origins, directions) - 0.1)[level].mean())
        """The share of a robot's level rays that lose a fifth of their light inside the clear space."""
        self.floor_error = float(np.median(np.abs(points[down, 2])))
        """The median distance of the field's floor from z = 0."""
        self.title, self.has_photos = field.title, bool(field.views)
        if self.has_photos:
            self._cover(field, points, directions)

    def _cover(self, field: Field, points: np.ndarray, directions: np.ndarray) -> None:
        rise = directions[:, 2]
        self.cameras = np.array([view.position for view in field.views])
        self.camera_height = float(np.quantile(self.cameras[:, 2], 0.9))
        """That a tenth of the photos were taken above."""
        x, y = np.meshgrid(*(np.linspace(-half, half, CELLS) for half in field.clear[:2]))
        self.floor_photos = _photos(field, np.dstack([x, y, 0 * x]), np.array([0, 0, -1]))
        """How many photos frame each cell of the arena's floor: rows along +y, and columns along +x."""
        self.unseen_floor = float((self.floor_photos < 2).mean())
        side = np.round(np.arctan2(directions[:, 1], directions[:, 0]) / (np.pi / 2)) % 4
        missed, ahead = _photos(field, points, directions) < 2, np.abs(rise) < 0.4
        self.unseen = {name: round(float(missed[ahead & (side == i)].mean()), 3) for i, name in enumerate(SIDES)}
        """For each side, the share of what a robot sees when it faces that way that fewer than two photos show."""

    def figures(self) -> dict[str, object]:
        if not self.has_photos:
            return {"fog": round(self.fog, 3), "floor_error": round(self.floor_error, 3)}
        names = ("fog", "camera_height", "floor_error", "unseen_floor")
        return {name: round(getattr(self, name), 3) for name in names} | {"unseen": self.unseen}

    def warnings(self) -> list[str]:
        found = []
        if self.fog > MAX_FOG:
            found.append(
                f"fog: {self.fog:.0%} of a robot's sight lines meet something inside the arena, which the bake drops; "
                "add photos from knee height, fit with more --steps, or shrink --arena if furniture stands in it"
            )
        if self.has_photos and not HAND_HEIGHTS[0] <= self.camera_height <= HAND_HEIGHTS[1]:
            found.append(
                f"wrong scale? The highest photos were taken {self.camera_height:.2f} m above the floor. If they were "
                "not, measure the printed board's squares, or check that the points are in metres"
            )
        if self.floor_error > MAX_FLOOR_ERROR:
            found.append(
                f"the {self.title}'s floor lies {self.floor_error:.2f} m from z = 0; the board or the points must be "
                "on the floor, and a bare or glossy floor needs more photos"
            )
        if not self.has_photos:
            return found
        if self.unseen_floor > MAX_UNSEEN:
            found.append(f"unseen: {self.unseen_floor:.0%} of the arena's floor is in fewer than two photos")
        if sides := [f"{share:.0%} towards {side}" for side, share in self.unseen.items() if share > MAX_UNSEEN]:
            found.append(f"unseen: of a robot's view, {', '.join(sides)} is in fewer than two photos, and is invented")
        return found


def _photos(field: Field, points: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """How many frame each point from the side that its ray comes from. The floor has only one side."""
    floor = np.abs(points[..., 2]) < MAX_FLOOR_ERROR
    counts = np.zeros(floor.shape, int)
    for view in field.trained_views:
        counts += view.frames(points) & (floor | (np.vecdot(points - view.position, directions) > 0))
    return counts
