"""Writing a match log so that a sudden death loses under a second of it."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from mcap.writer import Writer

from rondo_core.camera import IMAGE
from rondo_core.controller import Decision
from rondo_core.log import format as fmt

FLUSH_SECONDS = 0.5


class LogWriter:
    """Appends to a new log. Times are nanoseconds, on the simulator's clock or on ROS's."""

    def __init__(self, path: Path, info: fmt.MatchInfo) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._store = fmt.typestore()
        self._channels: dict[str, int] = {}
        self._schemas: dict[str, int] = {}
        self._flushed = 0
        self._file = path.open("wb")
        self._writer = Writer(self._file, enable_crcs=True)
        self._writer.start(profile="ros2", library="rondo")
        self._writer.add_metadata(fmt.METADATA_NAME, {"match": info.model_dump_json()})
        self.flush()

    def __enter__(self) -> "LogWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def pose(self, body: str, time: int, x: float, y: float, yaw: float) -> None:
        position = self._new("geometry_msgs/msg/Point", x, y, 0.0)
        turn = self._new("geometry_msgs/msg/Quaternion", 0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2))
        pose = self._new("geometry_msgs/msg/Pose", position, turn)
        self._write(f"/{body}/pose", time, fmt.POSE, self._header(time, fmt.ARENA_FRAME), pose)

    def decision(self, robot: str, time: int, decision: Decision) -> None:
        for name, values in decision.readings.items():
            (self._frame if name == IMAGE else self._reading)(f"/{robot}/readings/{name}", time, values)
        step = self._new("diagnostic_msgs/msg/KeyValue", "step", str(decision.step))
        level = 0 if decision.fault is None else 2
        self._write(f"/{robot}/guard", time, fmt.GUARD, level, "guard", decision.fault or "", robot, [step])
        linear = self._new("geometry_msgs/msg/Vector3", float(decision.command[0]), 0.0, 0.0)
        angular = self._new("geometry_msgs/msg/Vector3", 0.0, 0.0, float(decision.command[1]))
        twist = self._new("geometry_msgs/msg/Twist", linear, angular)
        self._write(f"/{robot}/cmd_vel", time, fmt.COMMAND, self._header(time, "base_link"), twist)

    def event(self, time: int, event: fmt.Event) -> None:
        self._write(fmt.EVENTS_TOPIC, time, fmt.EVENT, event.model_dump_json())
        self.flush()

    def flush(self) -> None:
        """Hand all that was written to the operating system. Writing does so every half second of the match."""
        self._writer.flush()

    def close(self) -> None:
        with self._file:
            self._writer.finish()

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
        if abs(time - self._flushed) >= FLUSH_SECONDS * 1e9:
            self._flushed = time
            self.flush()
        if kind not in self._schemas:
            definition, _ = self._store.generate_msgdef(kind, ros_version=2)
            self._schemas[kind] = self._writer.register_schema(kind, "ros2msg", definition.encode())
        if topic not in self._channels:
            self._channels[topic] = self._writer.register_channel(topic, "cdr", self._schemas[kind])
        data = bytes(self._store.serialize_cdr(self._new(kind, *fields), kind))
        self._writer.add_message(self._channels[topic], log_time=time, publish_time=time, data=data)
