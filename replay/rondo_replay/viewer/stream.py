"""The entities of a recording, and its one timeline."""

from collections.abc import Sequence

import numpy as np
import rerun as rr
from scipy.spatial.transform import Rotation

TIMELINE = "match"
ARENA, EVENTS, GUARDS, COMMANDS, CAMERAS = "/arena", "/events", "/guards", "/commands", "/cameras"
ROBOTS = f"{ARENA}/robots"


def child(parent: str, name: str) -> str:
    """A robot's name may hold slashes, spaces or anything else."""
    return f"{parent}/{rr.escape_entity_path_part(name or ' ')}"


class Stream:
    """Times are seconds on the match's clock."""

    def __init__(self, recording: rr.RecordingStream) -> None:
        self._recording = recording

    def always(self, entity: str, *archetypes: rr.AsComponents) -> None:
        self._recording.log(entity, *archetypes, static=True, strict=True)

    def at(self, time: float, entity: str, archetype: rr.AsComponents) -> None:
        self._recording.set_time(TIMELINE, duration=time)
        self._recording.log(entity, archetype, strict=True)

    def over(self, times: np.ndarray | Sequence[float], entity: str, columns: rr.ComponentColumnList) -> None:
        self._recording.send_columns(entity, [rr.TimeColumn(TIMELINE, duration=times)], columns, strict=True)

    def move(self, times: np.ndarray, entity: str, places: np.ndarray, turns: Rotation) -> None:
        """Its poses in its parent's frame. The first holds from the start, or it would wait at the origin."""
        if (known := np.isfinite(places).all(1)).any():
            poses = rr.Transform3D.columns(translation=places[known], quaternion=turns.as_quat()[known])
            self.over(np.append(0.0, times[known][1:]), entity, poses)
