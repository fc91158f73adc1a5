"""Writing a match log so that a sudden death loses under a second of it."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mcap.writer import Writer

from rondo_core.camera import IMAGE
from rondo_core.controller import Decision
from rondo_core.log import format as fmt
from rondo_core.log import pose_array
from rondo_core.log.storage import StoredTopic
from rondo_core.rules import RED

FLUSH_SECONDS = 0.5


class LogWriter:
    """Appends to a new log. Times are nanoseconds, on the simulator's clock or on ROS's."""

    def __init__(self, path: Path, info: fmt.MatchInfo) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._store = fmt.typestore()
        self._channels: dict[str, int] = {}
        self._schemas: dict[str, int] = {}
        self._joints = {robot.name: robot.joints for robot in info.robots}
        self._holonomic = {robot.name for robot in info.robots if robot.holonomic}
        self._group_sizes = {"robots": len(info.robots), "obstacles": info.arena.obstacles}
        self._targets = sum(robot.team == RED for robot in info.robots)
        self._flushed = 0
        self._file = path.open("wb")
        self._writer = Writer(self._file, enable_crcs=True)
        self._writer.start(profile="ros2", library=fmt.LIBRARY)
        info = info.model_copy(update={"format_version": fmt.VERSION})  # It may be an older log's.
        self._writer.add_metadata(fmt.METADATA_NAME, {"match": info.model_dump_json()})
        self.flush()

    def __enter__(self) -> "LogWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def pose(
        self,
        body: str,
        time: int,
        x: float,
        y: float,
        yaw: float,
        *,
        z: float = 0.0,
        orientation: Sequence[float] | np.ndarray | None = None,
    ) -> None:
        """A body's pose in the arena's frame. An `orientation`, the quaternion w, x, y, z, takes the place of `yaw`."""
        w, *axis = (math.cos(yaw / 2), 0.0, 0.0, math.sin(yaw / 2)) if orientation is None else map(float, orientation)
        position = self._new("geometry_msgs/msg/Point", x, y, z)
        turn = self._new("geometry_msgs/msg/Quaternion", *axis, w)
        pose = self._new("geometry_msgs/msg/Pose", position, turn)
        self._write(f"/{body}/pose", time, fmt.POSE, self._header(time, fmt.ARENA_FRAME), pose)

    def poses(self, group: fmt.Group, time: int, poses: np.ndarray) -> None:
        """All of `MatchInfo.members` in one message, `[body, 7]`: x, y, z, then the quaternion w, x, y, z."""
        _require_shape(topic := f"/{group}/poses", poses, (self._group_sizes[group], 7))
        self._append(topic, time, fmt.POSES, pose_array.encode(time, poses))

    def beliefs(self, time: int, beliefs: np.ndarray) -> None:
        """What the trackers know: for each red robot, a row of `BELIEF_COLUMNS`."""
        _require_shape(fmt.BELIEFS_TOPIC, beliefs, (self._targets, len(fmt.BELIEF_COLUMNS)))
        self._reading(fmt.BELIEFS_TOPIC, time, beliefs)

    def joints(self, robot: str, time: int, names: Sequence[str], angles: Sequence[float] | np.ndarray) -> None:
        """Where a robot's joints are, in radians."""
        self._joint_state(f"/{robot}/joint_states", time, names, angles)

    def decision(self, robot: str, time: int, decision: Decision) -> None:
        for name, values in decision.readings.items():
            (self._frame if name == IMAGE else self._reading)(f"/{robot}/readings/{name}", time, values)
        step = self._new("diagnostic_msgs/msg/KeyValue", "step", str(decision.step))
        level = 0 if decision.fault is None else 2
        self._write(f"/{robot}/guard", time, fmt.GUARD, level, "guard", decision.fault or "", robot, [step])
        if joints := self._joints.get(robot):
            # A step that sends no targets is logged as a message that names no joints.
            names = joints if len(decision.command) else ()
            self._joint_state(f"/{robot}/joint_targets", time, names, decision.command)
        else:
            self._twist(f"/{robot}/cmd_vel", time, decision.command, robot in self._holonomic)

    def event(self, time: int, event: fmt.Event) -> None:
        self._write(fmt.EVENTS_TOPIC, time, fmt.EVENT, event.model_dump_json())
        self.flush()

    def copy(self, channel: StoredTopic, time: int, data: bytes) -> None:
        """A message of another log, as it is. The channel's topic is without that log's namespace."""
        self._append(channel.topic, time, channel.type, data, channel.definition)

    def flush(self) -> None:
        """Hand all that was written to the operating system. Writing does so every half second of the match."""
        self._writer.flush()

    def close(self) -> None:
        with self._file:
            self._writer.finish()

    def _twist(self, topic: str, time: int, command: np.ndarray, holonomic: bool) -> None:
        sideways, turn = (float(command[1]), 0.0) if holonomic else (0.0, float(command[1]))
        linear = self._new("geometry_msgs/msg/Vector3", float(command[0]), sideways, 0.0)
        angular = self._new("geometry_msgs/msg/Vector3", 0.0, 0.0, turn)
        twist = self._new("geometry_msgs/msg/Twist", linear, angular)
        self._write(topic, time, fmt.COMMAND, self._header(time, "base_link"), twist)

    def _joint_state(self, topic: str, time: int, names: Sequence[str], angles: Sequence[float] | np.ndarray) -> None:
        position, unknown = np.array(angles, np.float64), np.empty(0)
        if position.shape != (len(names),):
            raise ValueError(f"{topic} takes an angle for each of {len(names)} joints, not the shape {position.shape}")
        self._write(topic, time, fmt.JOINTS, self._header(time, ""), list(names), position, unknown, unknown)

    def _reading(self, topic: str, time: int, values: np.ndarray) -> None:
        axes = [
            self._new("std_msgs/msg/MultiArrayDimension", "", size, math.prod(values.shape[axis:]))
            for axis, size in enumerate(values.shape)
        ]
        layout = self._new("std_msgs/msg/MultiArrayLayout", axes, 0)
        self._write(topic, time, fmt.READING, layout, values.astype(np.float32).ravel())

    def _frame(self, topic: str, time: int, frame: np.ndarray) -> None:
        (height, width, _), header = frame.shape, self._header(time, "camera_optical")
        self._write(topic, time, fmt.FRAME, header, height, width, "rgb8", 0, 3 * width, frame.ravel())

    def _new(self, kind: str, *fields: Any) -> Any:
        return self._store.types[kind](*fields)

    def _header(self, time: int, frame: str) -> Any:
        return self._new("std_msgs/msg/Header", self._new("builtin_interfaces/msg/Time", *divmod(time, 10**9)), frame)

    def _write(self, topic: str, time: int, kind: str, *fields: Any) -> None:
        self._append(topic, time, kind, bytes(self._store.serialize_cdr(self._new(kind, *fields), kind)))

    def _append(self, topic: str, time: int, kind: str, data: bytes, definition: str = "") -> None:
        if abs(time - self._flushed) >= FLUSH_SECONDS * 1e9:
            self._flushed = time
            self.flush()
        if kind not in self._schemas:
            definition = definition or self._store.generate_msgdef(kind, ros_version=2)[0]
            self._schemas[kind] = self._writer.register_schema(kind, "ros2msg", definition.encode())
        if topic not in self._channels:
            self._channels[topic] = self._writer.register_channel(fmt.NAMESPACE + topic, "cdr", self._schemas[kind])
        self._writer.add_message(self._channels[topic], log_time=time, publish_time=time, data=data)


def _require_shape(topic: str, values: np.ndarray, shape: tuple[int, ...]) -> None:
    if values.shape != shape:
        raise ValueError(f"{topic} takes the shape {shape}, not {values.shape}")
