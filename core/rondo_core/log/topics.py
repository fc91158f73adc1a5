"""From the topics of a match log, as `format` lists them, to its content."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import partial
from sys import intern
from typing import Any

import numpy as np

from rondo_core.camera import IMAGE
from rondo_core.errors import RondoError
from rondo_core.log import format as fmt
from rondo_core.log import pose_array
from rondo_core.log.jumps import take_out_jumps
from rondo_core.log.match_log import JointStates, MatchLog, by_name
from rondo_core.log.series import Block, Numbers, Objects, Series
from rondo_core.log.steps import COMMAND, Column, Steps
from rondo_core.log.storage import Loss, Record
from rondo_core.rules import RED

MAX_KEPT_BYTES = 4_000_000_000
"""Of one log's content. It compresses so well that the file's size says little of this."""


class Topics:
    """Fills in `log`. Without `pixels`, frames are black."""

    def __init__(self, log: MatchLog, pixels: bool) -> None:
        self._log, self._pixels = log, pixels
        self._numbers: dict[str, dict[str, Numbers]] = {}
        """By body, and then by the rest of the topic."""
        self._objects: dict[tuple[str, ...], Objects] = {}
        self._arrayed = 0

    def read(self, records: Iterator[Record]) -> None:
        log, kept, spoilt = self._log, 0, Counter[str]()
        gatherers: dict[str, Numbers | Objects | None] = {}
        for order, ((topic, _, _), time, data) in enumerate(records):
            if topic not in gatherers:
                gatherers[topic] = self._gatherer(_split_topic(topic, log.info.namespace))
            if (gatherer := gatherers[topic]) is None:
                continue
            try:
                kept += gatherer.add(time / 1e9, order, data)
            except RondoError:
                raise
            except Exception:  # A bad message surfaces as whatever CDR, numpy or pydantic happens to raise.
                spoilt[topic] += 1
            if kept > MAX_KEPT_BYTES:
                raise RondoError(f"{log.path} holds over {MAX_KEPT_BYTES:,} bytes of messages, the limit for a log")
        log.losses += [Loss(f"has messages on {topic} that cannot be read: {n:,}") for topic, n in spoilt.items()]

    def finish(self, resumed: list[float]) -> None:
        """`resumed` has the times at which reading went on after damage. A step at one may lack its first messages."""
        log = self._log
        owned = {robot: self._owners(robot, resumed) for robot in self._numbers if (robot, "guard") in self._objects}
        self._mend_clock()
        for body, topics in self._numbers.items():
            for block in _blocks(topics, "pose").values():
                log.add_poses(body, block.time, block.values[:, [0, 1, 2, 6, 3, 4, 5]])
            if blocks := _blocks(topics, "joint_states"):
                log.joints[body] = self._joint_states(body, blocks)
        for robot, (whole, columns, frozen) in owned.items():
            guard = self._objects[robot, "guard"]
            steps, faults = np.array([step for step, _ in guard.values]), [fault for _, fault in guard.values]
            if whole.any():
                log.decisions[robot] = Steps(guard.time, steps, np.array(faults, object), frozen, columns)[whole]
        for key, series in self._objects.items():
            match key:
                case ("events",):
                    log.events = list(zip(series.time.tolist(), series.values, strict=True))
                case ("beliefs",):
                    log.beliefs = list(zip(series.time.tolist(), series.values, strict=True))
                case ("robots" | "obstacles" as group, "poses") if series.values:
                    poses, series.values = np.stack(series.values, 1), []
                    for body, own in zip(log.info.members(group), poses, strict=True):
                        log.add_poses(body, series.time, own)

    def _gatherer(self, parts: list[str]) -> Numbers | Objects | None:
        match parts:
            case ["events"]:
                return self._objects.setdefault(("events",), Objects(_event))
            case ["beliefs"]:
                targets = sum(robot.team == RED for robot in self._log.info.robots)
                return self._objects.setdefault(("beliefs",), Objects(partial(_beliefs, targets)))
            case ["robots" | "obstacles" as group, "poses"]:
                bodies = len(self._log.info.robots) if group == "robots" else self._log.info.arena.obstacles
                return self._objects.setdefault((group, "poses"), Objects(partial(self._pose_array, bodies)))
            case [robot, "guard"]:
                return self._objects.setdefault((robot, "guard"), Objects(_guard))
            case [_, "readings", name] if name == IMAGE:
                numbers = Numbers(fmt.FRAME, _frame, checksums=True, keep=self._pixels)
            case [_, "readings", _]:
                numbers = Numbers(fmt.READING, _reading)
            case [_, "pose"]:
                numbers = Numbers(fmt.POSE, _pose)
            case [_, "cmd_vel"]:
                numbers = Numbers(fmt.COMMAND, _twist)
            case [_, "joint_states" | "joint_targets"]:
                numbers = Numbers(fmt.JOINTS, _angles, tail=8)
            case _:
                return None
        return self._numbers.setdefault(parts[0], {}).setdefault("/".join(parts[1:]), numbers)

    def _pose_array(self, bodies: int, data: bytes) -> np.ndarray:
        self._arrayed += bodies
        if self._arrayed > fmt.MAX_ARRAYED_POSES:
            raise RondoError(
                f"{self._log.path} holds more than {fmt.MAX_ARRAYED_POSES:,} poses, the limit; play a shorter match"
            )
        return pose_array.decode(data, bodies)

    def _owners(self, robot: str, resumed: list[float]) -> tuple[np.ndarray, tuple[Column, ...], np.ndarray]:
        """Each guard message makes a step, with the readings just before it and the command just after.

        Returns which of those steps are whole, their columns, and `Steps.frozen`.
        """
        guard, entrant = self._objects[robot, "guard"], self._entrant(robot)
        count, columns = len(guard.values), []
        whole, checksums = np.zeros(count, bool), np.full(count, np.nan)
        for topic, numbers in self._numbers[robot].items() if count else ():
            for form, block in numbers.blocks.items():
                if topic.startswith("readings/"):
                    name, values = topic.removeprefix("readings/"), block.values
                elif topic == "cmd_vel":
                    name, values = COMMAND, block.values[:, [0, 1 if entrant and entrant.holonomic else 5]]
                elif topic == "joint_targets":
                    name, values = COMMAND, by_name(block.values, form, entrant.joints if entrant and form else form)
                else:
                    continue
                owners = (np.searchsorted(guard.order, block.order) - (name == COMMAND)).clip(0, count - 1)
                owners[guard.time[owners] != block.time] = -1
                columns.append(column := Column.of(name, count, owners, values))
                whole |= (column.rows >= 0) & (name == COMMAND)
                if block.checksums:
                    checksums[column.rows >= 0] = np.array(block.checksums)[column.rows[column.rows >= 0]]
        return whole & ~np.isin(guard.time, resumed), tuple(columns), np.diff(checksums, prepend=np.nan) == 0

    def _joint_states(self, robot: str, blocks: dict[Any, Block]) -> JointStates:
        entrant = self._entrant(robot)
        names: Any = (entrant and entrant.joints) or next(iter(blocks))
        rows = [np.column_stack([block.time, by_name(block.values, form, names)]) for form, block in blocks.items()]
        if len(rows) == 1:
            return JointStates(names, rows[0])
        return JointStates(names, np.concatenate(rows)[np.concatenate([b.order for b in blocks.values()]).argsort()])

    def _mend_clock(self) -> None:
        blocks = [block for each in self._numbers.values() for topic in each for block in _blocks(each, topic).values()]
        series: list[Series] = [*blocks, *self._objects.values()]
        guards = [each for key, each in self._objects.items() if key[-1] == "guard" and each.values]
        if guard := max(guards, key=lambda each: len(each.values), default=None):
            self._log.jumps = take_out_jumps(guard, series, guard.values)
        elif pace := max(series, key=lambda each: len(each.time), default=None):
            self._log.jumps = take_out_jumps(pace, series, None)

    def _entrant(self, name: str) -> fmt.Entrant | None:
        return next((robot for robot in self._log.info.robots if robot.name == name), None)


def _blocks(topics: dict[str, Numbers], topic: str) -> dict[Any, Block]:
    return topics[topic].blocks if topic in topics else {}


def _decode(data: bytes, kind: str) -> Any:
    return fmt.typestore().deserialize_cdr(data, kind)


def _event(data: bytes) -> fmt.Event:
    return fmt.Event.model_validate_json(_decode(data, fmt.EVENT).data)


def _beliefs(targets: int, data: bytes) -> np.ndarray:
    return _decode(data, fmt.READING).data.reshape(targets, len(fmt.BELIEF_COLUMNS))


def _guard(data: bytes) -> tuple[int, str]:
    status = _decode(data, fmt.GUARD)
    return int(status.values[0].value), intern(status.message)


def _frame(message: Any) -> tuple[Hashable, np.ndarray]:
    return (shape := (message.height, message.width, 3)), message.data.reshape(shape)


def _reading(message: Any) -> tuple[Hashable, np.ndarray]:
    return (shape := tuple(axis.size for axis in message.layout.dim)), message.data.reshape(shape)


def _pose(message: Any) -> tuple[Hashable, np.ndarray]:
    point, turn = message.pose.position, message.pose.orientation
    return None, np.array([point.x, point.y, point.z, turn.x, turn.y, turn.z, turn.w])


def _twist(message: Any) -> tuple[Hashable, np.ndarray]:
    linear, angular = message.twist.linear, message.twist.angular
    return None, np.array([linear.x, linear.y, linear.z, angular.x, angular.y, angular.z])


def _angles(message: Any) -> tuple[Hashable, np.ndarray]:
    return tuple(message.name), message.position.reshape(len(message.name))


def _split_topic(topic: str, namespace: str) -> list[str]:
    """Split from the right, because a robot's namespace may itself have slashes, as in `lab/blue1`."""
    if not topic.startswith(f"{namespace}/"):
        return []
    name = topic.removeprefix(f"{namespace}/")
    parts = name.rsplit("/", 2)
    return parts if parts[1:-1] == ["readings"] else name.rsplit("/", 1)
