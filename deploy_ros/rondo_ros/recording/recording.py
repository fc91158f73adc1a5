"""Match logs from a live match: a new file for each, written off the caller's thread."""

import base64
import contextlib
import itertools
import json
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from rondo_core.controller import JOINT_ANGLES, Decision
from rondo_core.errors import RondoError
from rondo_core.log.format import Event, MatchInfo, typestore
from rondo_core.log.writer import LogWriter
from rondo_ros.inputs.bodies import Pose
from rondo_ros.recording.backlog import Backlog
from rondo_ros.referee.state import MatchState


class Recording:
    """Times are seconds on ROS's clock. A log that fails is given up, and the next match tries again."""

    def __init__(self, folder: Path, owner: str, info: MatchInfo) -> None:
        self._folder, self._owner = folder, owner
        self.info = info
        """What the next log opens with."""
        typestore()  # Slow to build, and better not built as a match begins.
        self.path: Path | None = None
        self.number: int | None = None
        """Of the match that is being recorded."""
        self._failure: str | None = None
        self._events: list[Event] = []
        self._memory: tuple[float, ...] = ()
        self._stamps: dict[str, float] = {}
        self._writer: LogWriter | None = None
        self._backlog = Backlog()

    @property
    def problem(self) -> str | None:
        dropped = self._backlog.dropped
        return self._failure or (f"the disk is too slow: {dropped} records are lost" if dropped else None)

    def follow(self, match: MatchState, now: float, poses: list[Pose]) -> None:
        """Begin a log when a match begins, add its poses and events, and end the log with it."""
        if self.number != match.number:
            self._end(now)
        if self.number is None and match.phase == "playing":
            self.number, self._events, self._stamps, self._backlog.dropped = match.number, [], {}, 0
            self._memory = ()
            self._backlog.add(self._open, essential=True)
        if self.number is not None:
            self._poses(poses)
            for when, event in match.events[len(self._events) :]:
                if event.kind == "end":  # First, as the result may have come from it.
                    self._remember(when, match.memory)
                self._event(when, event)
            if match.phase == "playing":  # This clock may be behind the referee's, which stamped the start.
                self._remember(max([now, *(when for when, _ in match.events)]), match.memory)
            else:
                self._end(now)

    def decision(self, robot: str, now: float, decision: Decision) -> None:
        joints = next((entrant.joints for entrant in self.info.robots if entrant.name == robot), ())
        angles = decision.readings.get(JOINT_ANGLES)

        def write(log: LogWriter) -> None:
            if joints and angles is not None and np.isfinite(angles).all():
                log.joints(robot, _nanoseconds(now), joints, angles)
            log.decision(robot, _nanoseconds(now), decision)

        self._write(write)

    def close(self, match: MatchState, now: float) -> None:
        if self.number is not None:  # The result may have come since the last control step.
            self.follow(match, now, [])
        self._end(now)
        self._backlog.finish()

    def _poses(self, poses: list[Pose]) -> None:
        news = [pose for pose in poses if pose.stamp != self._stamps.get(pose.body, math.nan)]
        self._stamps.update((pose.body, pose.stamp) for pose in news)

        def write(log: LogWriter) -> None:
            for body, stamp, x, y, yaw, height, orientation in news:
                log.pose(body, _nanoseconds(stamp), x, y, yaw, z=height, orientation=orientation)

        self._write(write)

    def _event(self, now: float, event: Event) -> None:
        self._events.append(event)
        self._write(lambda log: log.event(_nanoseconds(now), event), essential=True)

    def _remember(self, now: float, memory: tuple[float, ...]) -> None:
        if memory != self._memory:
            first, self._memory = not self._memory, memory
            self._write(lambda log: log.event(_nanoseconds(now), Event(kind="memory", values=memory)), essential=first)

    def _end(self, now: float) -> None:
        if self.number is None:
            return
        if not self._events or self._events[-1].kind != "end":
            self._event(now, Event(kind="end"))
        self._write(LogWriter.close, essential=True)
        self.number = None

    def _write(self, job: Callable[[LogWriter], None], essential: bool = False) -> None:
        if self.number is not None:
            self._backlog.add(lambda: self._attempt(job), essential)

    # What follows runs on the backlog's thread.

    def _open(self) -> None:
        self._writer = self._failure = None
        try:
            self.path = _reserve(self._folder, f"{time.strftime('%Y%m%d-%H%M%S')}-{self._owner}")
            self._writer = LogWriter(self.path, self.info)
        except OSError as error:
            self._failure = f"cannot write a log in {self._folder}: {error.strerror}"

    def _attempt(self, job: Callable[[LogWriter], None]) -> None:
        if (writer := self._writer) is None:
            return
        try:
            job(writer)
        except Exception as error:  # Whatever it is, the robot plays on and its diagnostics say so.
            self._writer = None
            self._failure = f"cannot write {self.path}: {getattr(error, 'strerror', error)}"
            with contextlib.suppress(Exception):
                writer.close()


def encode_decision(match: int, now: float, decision: Decision) -> str:
    """The JSON on /<robot>/decision. A step is one message, so that the recorder never gets half of one."""
    readings = {name: _encode_reading(values) for name, values in decision.readings.items()}
    step = {"command": decision.command.tolist(), "step": decision.step, "fault": decision.fault}
    return json.dumps({"format_version": 1, "match": match, "time": now, "readings": readings, **step})


def decode_decision(text: str) -> tuple[int, float, Decision]:
    try:
        data = json.loads(text)
        if data["format_version"] != 1:
            raise RondoError("comes from another version of Rondo")
        readings = {name: _decode_reading(entry) for name, entry in data["readings"].items()}
        decision = Decision(readings, np.array(data["command"], float), int(data["step"]), data["fault"])
        return int(data["match"]), float(data["time"]), decision
    except (AttributeError, KeyError, TypeError, ValueError):
        raise RondoError("does not hold a decision") from None


def _encode_reading(values: np.ndarray) -> dict[str, Any]:
    if values.dtype == np.uint8:
        return {"shape": values.shape, "base64": base64.b64encode(values.tobytes()).decode()}
    return {"shape": values.shape, "values": values.ravel().tolist()}


def _decode_reading(entry: dict[str, Any]) -> np.ndarray:
    if "base64" in entry:
        return np.frombuffer(base64.b64decode(entry["base64"]), np.uint8).reshape(entry["shape"])
    return np.array(entry["values"], np.float32).reshape(entry["shape"])


def _reserve(folder: Path, stem: str) -> Path:
    """Create an empty file under a name that no other log has."""
    folder.mkdir(parents=True, exist_ok=True)
    for attempt in itertools.count(1):
        path = folder / (f"{stem}.mcap" if attempt == 1 else f"{stem}-{attempt}.mcap")
        with contextlib.suppress(FileExistsError):
            path.touch(exist_ok=False)
            break
    return path


def _nanoseconds(seconds: float) -> int:
    return max(0, round(seconds * 1e9))
