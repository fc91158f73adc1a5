"""A robot's control steps, kept in columns. An hour of them as objects would take several times the memory."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import overload

import numpy as np

from rondo_core.camera import IMAGE
from rondo_core.controller import Decision, Status

COMMAND = ""
"""The name of the columns that hold commands. No reading has it."""


@dataclass(frozen=True)
class Column:
    """The values of one name and shape."""

    name: str
    rows: np.ndarray
    """For each step, its row of `values`, or -1."""
    values: np.ndarray

    @classmethod
    def of(cls, name: str, steps: int, owners: np.ndarray, values: np.ndarray) -> "Column":
        """`owners` has the step of each row of `values`, or -1."""
        rows = np.full(steps + 1, -1, np.int32)
        rows[owners] = np.arange(len(values))
        return cls(name, rows[:-1], values)


@dataclass(frozen=True, eq=False)
class Steps(Sequence[tuple[float, Decision]]):
    """Reads as a list of times and decisions, in the order made. Each array is `[step]`."""

    time: np.ndarray = field(default_factory=lambda: np.empty(0))
    step: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    fault: np.ndarray = field(default_factory=lambda: np.empty(0, object))
    """The guard's reason, or an empty string."""
    frozen: np.ndarray = field(default_factory=lambda: np.empty(0, bool))
    """Whether a reading had not been renewed since the step before. A match log shows that only of frames."""
    columns: tuple[Column, ...] = ()

    @classmethod
    def of(cls, decisions: Sequence[tuple[float, Decision]]) -> "Steps":
        owners, values = defaultdict(list), defaultdict(list)
        frozen, last = np.zeros(len(decisions), bool), None
        for index, (_, decision) in enumerate(decisions):
            for name, each in (*decision.readings.items(), (COMMAND, decision.command)):
                owners[name, each.shape].append(index)
                values[name, each.shape].append(each)
            frame = decision.readings.get(IMAGE)
            frozen[index] = frame is not None and last is not None and np.array_equal(frame, last)
            last = frame
        return cls(
            np.array([time for time, _ in decisions], float),
            np.array([decision.step for _, decision in decisions], int),
            np.array([decision.fault or "" for _, decision in decisions], object),
            frozen,
            tuple(Column.of(key[0], len(decisions), np.array(owners[key]), np.array(values[key])) for key in owners),
        )

    @classmethod
    def joined(cls, parts: Sequence["Steps"]) -> "Steps":
        """One after another. Their values are shared, not copied."""
        ends = np.cumsum([len(part) for part in parts])
        columns = tuple(
            replace(column, rows=np.pad(column.rows, (end - len(part), ends[-1] - end), constant_values=-1))
            for part, end in zip(parts, ends, strict=True)
            if len(part)
            for column in part.columns
        )
        arrays = ([part.time, part.step, part.fault, part.frozen] for part in parts)
        time, step, fault, frozen = map(np.concatenate, zip(*arrays, strict=True))
        return cls(time, step, fault, frozen, columns)

    def __len__(self) -> int:
        return len(self.time)

    @overload
    def __getitem__(self, index: int) -> tuple[float, Decision]: ...
    @overload
    def __getitem__(self, index: slice | np.ndarray) -> "Steps": ...
    def __getitem__(self, index: int | slice | np.ndarray) -> "tuple[float, Decision] | Steps":
        if isinstance(index, slice | np.ndarray):
            columns = tuple(replace(column, rows=column.rows[index]) for column in self.columns)
            return Steps(self.time[index], self.step[index], self.fault[index], self.frozen[index], columns)
        readings = {each.name: each.values[row] for each in self.columns if (row := each.rows[index]) >= 0}
        command = readings.pop(COMMAND)
        return float(self.time[index]), Decision(readings, command, int(self.step[index]), self.fault[index] or None)

    def __iter__(self) -> Iterator[tuple[float, Decision]]:
        return (self[index] for index in range(len(self)))

    @property
    def stopped(self) -> np.ndarray:
        """The steps on which the guard stopped the robot. One that has no goal only waits."""
        return (self.fault != "") & (self.fault != str(Status.NO_GOAL))

    def shifted(self, seconds: float) -> "Steps":
        return replace(self, time=self.time + seconds)

    def has(self, name: str | None = None) -> np.ndarray:
        """Which steps have this reading, or by default any."""
        named = (each for each in self.columns if each.name == name or (name is None and each.name != COMMAND))
        return np.logical_or.reduce([np.zeros(len(self), bool), *(each.rows >= 0 for each in named)])

    def series(self, name: str, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """The times and the values `[step, *shape]` of a reading or of `COMMAND`, in order of time."""
        times, values = [np.empty(0)], [np.empty((0, *shape))]
        for column in self.columns:
            if column.name == name and column.values.shape[1:] == shape:
                times.append(self.time[column.rows >= 0])
                values.append(column.values[column.rows[column.rows >= 0]])
        order = np.argsort(time := np.concatenate(times), kind="stable")
        return time[order], np.concatenate(values)[order]

    def shapes(self, name: str) -> set[tuple[int, ...]]:
        return {column.values.shape[1:] for column in self.columns if column.name == name}
