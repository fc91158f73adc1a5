"""Reading a match log from front to back, so that a cut or damaged one gives all that came before."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

import numpy as np
from mcap.records import Channel, McapRecord, Message, Metadata
from mcap.stream_reader import StreamReader

from rondo_core.camera import IMAGE
from rondo_core.controller import Decision
from rondo_core.errors import RondoError
from rondo_core.log import format as fmt
from rondo_core.log import pose_array
from rondo_core.readings import Readings
from rondo_core.rules import RED
from rondo_core.settings import check_version, validate

MAX_RECORD_BYTES = 2**28
Rows = dict[str, list[tuple[float, ...]]]
Arrays = dict[str, list[tuple[float, np.ndarray]]]


@dataclass(frozen=True)
class JointStates:
    names: tuple[str, ...]
    """The robot's `Entrant.joints`, or else those of its first message."""
    rows: np.ndarray
    """`[sample, 1 + joint]`: time, then radians. NaN for a joint that a message left out."""


@dataclass
class MatchLog:
    """A log's content in the order written. Times are seconds on the log's own clock."""

    path: Path
    info: fmt.MatchInfo
    poses: dict[str, np.ndarray] = field(default_factory=dict)
    """For each robot, obstacle and ball, `[sample, 4]`: time, x, y, yaw."""
    attitudes: dict[str, np.ndarray] = field(default_factory=dict)
    """The rest of each row of `poses`, `[sample, 5]`: the height z, then the quaternion w, x, y, z."""
    joints: dict[str, JointStates] = field(default_factory=dict)
    decisions: dict[str, list[tuple[float, Decision]]] = field(default_factory=dict)
    beliefs: list[tuple[float, np.ndarray]] = field(default_factory=list)
    """In tracking, each `[target, 7]`: see `BELIEF_COLUMNS`."""
    events: list[tuple[float, fmt.Event]] = field(default_factory=list)
    complete: bool = True
    """False if the file is cut or damaged; the rest then holds what came before that point."""


def read_log(path: Path) -> MatchLog:
    try:
        file = path.open("rb")
    except OSError as error:
        raise RondoError(f"cannot read the log {path}: {error.strerror}") from None
    with file:
        records = StreamReader(file, validate_crcs=True, record_size_limit=MAX_RECORD_BYTES).records
        log = MatchLog(path, _read_info(records, path))
        poses: Rows = defaultdict(list)
        angles: Rows = defaultdict(list)
        arrays: Arrays = defaultdict(list)
        names = {robot.name: robot.joints for robot in log.info.robots if robot.joints}
        try:
            _read_messages(records, log, poses, arrays, angles, names)
        except RondoError:
            raise
        except Exception:  # Damage surfaces as whatever the parser, zstd or CDR happens to raise.
            log.complete = False
    whole = {body: np.array(rows) for body, rows in poses.items()}
    for group in get_args(fmt.Group):
        if group in arrays:
            for body, table in zip(log.info.members(group), _by_body(arrays.pop(group)), strict=True):
                whole[body] = np.concatenate([whole[body], table]) if body in whole else table
    for body, table in whole.items():
        log.poses[body], log.attitudes[body] = table[:, :4], table[:, 4:]
    log.joints = {robot: JointStates(names[robot], np.array(rows)) for robot, rows in angles.items() if rows}
    return log


def _read_info(records: Iterator[McapRecord], path: Path) -> fmt.MatchInfo:
    try:
        next(records)  # MCAP's own header.
        record = next(records)
        ours = isinstance(record, Metadata) and record.name == fmt.METADATA_NAME
        values = json.loads(record.metadata["match"]) if ours and isinstance(record, Metadata) else None
    except Exception:
        raise RondoError(f"{path} is empty, damaged at its start, or not an MCAP file") from None
    if values is None:
        raise RondoError(f"{path} is not a Rondo match log; `rondo play` and the ROS nodes write those")
    check_version(values, 1, path)
    return validate(fmt.MatchInfo, values, path)


def _read_messages(
    records: Iterator[McapRecord],
    log: MatchLog,
    poses: Rows,
    arrays: Arrays,
    angles: Rows,
    names: dict[str, tuple[str, ...]],
) -> None:
    decode = fmt.typestore().deserialize_cdr
    topics: dict[int, list[str]] = {}
    readings: dict[str, Readings] = defaultdict(dict)
    guards: dict[str, Any] = {}
    holonomic = {robot.name for robot in log.info.robots if robot.holonomic}
    sizes = {"robots": len(log.info.robots), "obstacles": log.info.arena.obstacles}
    targets, arrayed = sum(robot.team == RED for robot in log.info.robots), 0
    message: Any
    for record in records:
        if isinstance(record, Channel):
            topics[record.id] = _split_topic(record.topic)
        if not isinstance(record, Message):
            continue
        time = record.log_time / 1e9
        match topics[record.channel_id]:
            case ["events"]:
                message = decode(record.data, fmt.EVENT)
                log.events.append((time, fmt.Event.model_validate_json(message.data)))
            case ["beliefs"]:
                message = decode(record.data, fmt.READING)
                log.beliefs.append((time, message.data.reshape(targets, len(fmt.BELIEF_COLUMNS))))
            case ["robots" | "obstacles" as group, "poses"]:
                arrays[group].append((time, pose_array.decode(record.data, sizes[group])))
                if (arrayed := arrayed + sizes[group]) > fmt.MAX_ARRAYED_POSES:
                    raise RondoError(
                        f"{log.path} holds more than {fmt.MAX_ARRAYED_POSES:,} poses, the limit, which it reaches "
                        f"after {time - arrays[group][0][0]:,.0f} s; play a shorter match"
                    )
            case [robot, "readings", name] if name == IMAGE:
                message = decode(record.data, fmt.FRAME)
                readings[robot][name] = message.data.reshape(message.height, message.width, 3)
            case [robot, "readings", name]:
                message = decode(record.data, fmt.READING)
                readings[robot][name] = message.data.reshape([axis.size for axis in message.layout.dim])
            case [body, "pose"]:
                message = decode(record.data, fmt.POSE)
                point, turn = message.pose.position, message.pose.orientation
                poses[body].append((time, point.x, point.y, _yaw(turn), point.z, turn.w, turn.x, turn.y, turn.z))
            case [robot, "joint_states"]:
                message = decode(record.data, fmt.JOINTS)
                angles[robot].append((time, *_angles(message, names.setdefault(robot, tuple(message.name)))))
            case [robot, "guard"]:
                guards[robot] = decode(record.data, fmt.GUARD)
            case [robot, "cmd_vel" | "joint_targets" as topic]:
                if topic == "cmd_vel":
                    message = decode(record.data, fmt.COMMAND)
                    linear, angular = message.twist.linear, message.twist.angular
                    command = np.array([linear.x, linear.y if robot in holonomic else angular.z])
                else:
                    message = decode(record.data, fmt.JOINTS)
                    command = np.array(_angles(message, names[robot]) if message.name else [])
                guard = guards.pop(robot)
                step, fault = int(guard.values[0].value), guard.message or None
                decision = Decision(readings.pop(robot, {}), command, step, fault)
                log.decisions.setdefault(robot, []).append((time, decision))


def _by_body(messages: list[tuple[float, np.ndarray]]) -> np.ndarray:
    """From arrays of poses to `[body, sample, 9]`: the rows of `MatchLog.poses`, then those of `attitudes`."""
    tables = np.empty((len(messages[0][1]), len(messages), 9))
    for sample, (time, poses) in enumerate(messages):
        w, x, y, z = poses[:, 3:].T
        with np.errstate(all="ignore"):  # What is not finite stays so, and replay leaves it out.
            yaw = np.arctan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
        tables[:, sample] = np.column_stack([np.full(len(poses), time), poses[:, :2], yaw, poses[:, 2:]])
    return tables


def _yaw(turn: Any) -> float:
    """Where the body's x axis points, seen from above."""
    w, x, y, z = turn.w, turn.x, turn.y, turn.z
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


def _angles(message: Any, names: tuple[str, ...]) -> list[float]:
    by_name = dict(zip(message.name, message.position.tolist(), strict=True))
    return [by_name.get(name, math.nan) for name in names]


def _split_topic(topic: str) -> list[str]:
    """Split from the right, because a robot's namespace may itself have slashes, as in `lab/blue1`."""
    parts = topic[1:].rsplit("/", 2)
    return parts if parts[1:-1] == ["readings"] else topic[1:].rsplit("/", 1)
