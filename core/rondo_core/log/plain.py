"""A log as the public API gives it: plain data, which does not change when the reader's classes do."""

from typing import Any

import numpy as np

from rondo_core.log.match_log import MatchLog
from rondo_core.log.steps import COMMAND, Steps


def as_plain(log: MatchLog) -> dict[str, Any]:
    series = {robot: _series(steps) for robot, steps in log.decisions.items() if steps}
    commands = {robot: own.pop(COMMAND) for robot, own in series.items()}
    return {
        "info": log.info.model_dump(mode="json"),
        "complete": log.complete,
        "events": [{"time": float(time), **event.model_dump(mode="json")} for time, event in log.events],
        "poses": {body: _poses(rows, log.attitudes[body]) for body, rows in log.poses.items()},
        "joints": {
            robot: {"time": joints.rows[:, 0], "names": list(joints.names), "values": joints.rows[:, 1:]}
            for robot, joints in log.joints.items()
        },
        "commands": commands,
        "readings": {robot: own for robot, own in series.items() if own},
    }


def _poses(rows: np.ndarray, attitudes: np.ndarray) -> dict[str, np.ndarray]:
    position = np.column_stack([rows[:, 1:3], attitudes[:, 0]])
    return {"time": rows[:, 0], "position": position, "yaw": rows[:, 3], "orientation": attitudes[:, [2, 3, 4, 1]]}


def _series(steps: Steps) -> dict[str, dict[str, Any]]:
    """By name. A set whose size changes is filled up with absent rows, and a step that sent nothing is left out."""
    series: dict[str, dict[str, Any]] = {}
    for name in dict.fromkeys([COMMAND, *(column.name for column in steps.columns)]):
        columns = [each for each in steps.columns if each.name == name and (name != COMMAND or each.values.size)]
        shape = np.max([each.values.shape[1:] for each in columns] or [(0,)], 0)
        values = np.zeros((len(steps), *shape), columns[0].values.dtype if columns else float)
        there = np.zeros(len(steps), bool)
        for column in columns:
            own = column.rows >= 0
            corner = values[tuple(map(slice, (len(steps), *column.values.shape[1:])))]
            corner[own] = column.values[column.rows[own]]
            there |= own
        series[name] = {"time": steps.time[there], "values": values[there]}
        if name == COMMAND:
            series[name]["fault"] = [fault or None for fault in steps.fault[there]]
    return series
