"""Where the frame that a pose names in its `frame_id` lies in the arena's."""

from typing import Any

from rondo_core.errors import RondoError
from rondo_ros.inputs.rotations import Transform
from rondo_ros.inputs.transform_tree import STATIC_TRANSFORMS, TransformTree

ARENA = "arena"
USUAL = ("world", "map", "mocap", "")
"""What the drivers call their fixed frame by default."""


class ArenaFrame:
    """The arena's frame is the one that the roster names, or else `arena` if a static transform leads there.

    Failing both it is the frame that poses come in, as long as they agree on one and it is no robot's odometry.
    """

    def __init__(self, name: str | None) -> None:
        self.name = name and name.lstrip("/")
        self.tree = TransformTree()
        self._seen: list[str] = []
        self._placed: dict[str, Transform | None] = {}

    def hear(self, static_transforms: Any) -> None:
        """Take in a TFMessage."""
        self.tree.hear(static_transforms)
        self._placed.clear()

    def locate(self, frame: str) -> Transform:
        """The pose of that frame in the arena's."""
        frame = frame.lstrip("/")
        if frame not in self._seen:
            self._seen.append(frame)
            self._placed.clear()
        if frame not in self._placed:
            self._placed[frame] = self._place(frame)
        if (placed := self._placed[frame]) is None:
            raise RondoError(self._refusal(frame))
        return placed

    def _place(self, frame: str) -> Transform | None:
        if self.name:
            return self.tree.between(self.name, frame)
        for target in (ARENA, *sorted(USUAL, key=lambda name: name not in self._seen)):
            if placed := self.tree.between(target, frame):
                return placed
        return None if _is_odometry(frame) else self.tree.between(self._reference(), frame)

    def _reference(self) -> str:
        """The frame that is taken for the arena's when nothing names one."""
        usual = [name for name in self._seen if name in (ARENA, *USUAL)]
        return next(iter(usual or [name for name in self._seen if not _is_odometry(name)]), ARENA)

    def _refusal(self, frame: str) -> str:
        if _is_odometry(frame) and not self.name:
            return (
                f"is in the frame '{frame}', which begins where a robot was switched on; give the robot a 'start' in "
                f"the roster, or set 'frame: {frame}' under 'mocap' if that is the arena's frame"
            )
        return (
            f"is in the frame '{frame}', and the arena's is '{self.name or self._reference()}'; "
            f"publish the transform between them on {STATIC_TRANSFORMS}"
        )


def _is_odometry(frame: str) -> bool:
    return "odom" in frame
