"""The static transforms that have been published."""

import contextlib
from collections.abc import Iterator
from typing import Any

from rondo_core.errors import RondoError
from rondo_ros.config.mocap import ARRAYS, TF
from rondo_ros.inputs.rotations import Transform
from rondo_ros.inputs.sightings import transform_of

STATIC_TRANSFORMS = "/tf_static"


class TransformTree:
    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, Transform]] = {}

    def hear(self, static_transforms: Any) -> None:
        """Take in a TFMessage."""
        for child, link in ARRAYS[TF](static_transforms):
            with contextlib.suppress(RondoError):  # Whatever needed this link is refused for the lack of it.
                self._parents[child] = link.header.frame_id.lstrip("/"), transform_of(link.pose)

    def between(self, target: str, frame: str) -> Transform | None:
        """The pose of `frame` in `target`, if links lead from one to the other."""
        (*_, (root, in_root)), (*_, (targets_root, target_in_root)) = self.lineage(frame), self.lineage(target)
        return target_in_root.inverse() @ in_root if root == targets_root else None

    def lineage(self, frame: str) -> Iterator[tuple[str, Transform]]:
        """The frame itself and each of its ancestors, with its pose in them."""
        pose = Transform()
        yield frame, pose
        for _ in self._parents:  # No more steps than links, in case they make a loop.
            if frame not in self._parents:
                break
            frame, link = self._parents[frame]
            pose = link @ pose
            yield frame, pose
