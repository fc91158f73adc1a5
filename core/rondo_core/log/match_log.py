"""A log's content in memory, whether it came from Rondo's own writer or from a bag."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rondo_core.log.format import Event, MatchInfo
from rondo_core.log.steps import Steps
from rondo_core.log.storage import Loss


@dataclass(frozen=True)
class JointStates:
    names: tuple[str, ...]
    """The robot's `Entrant.joints`, or else those of its first message."""
    rows: np.ndarray
    """`[sample, 1 + joint]`: time, then radians. NaN for a joint that a message left out."""


@dataclass
class MatchLog:
    """In the order written. Times are seconds on the log's own clock, with any jump of that clock taken out."""

    path: Path
    info: MatchInfo
    inferred: bool = False
    """Whether `info` was worked out from a bag's topics, and so gives way to another log's."""
    poses: dict[str, np.ndarray] = field(default_factory=dict)
    """For each robot, obstacle and ball, `[sample, 4]`: time, x, y, yaw."""
    attitudes: dict[str, np.ndarray] = field(default_factory=dict)
    """The rest of each row of `poses`, `[sample, 5]`: the height z, then the quaternion w, x, y, z."""
    joints: dict[str, JointStates] = field(default_factory=dict)
    decisions: dict[str, Steps] = field(default_factory=dict)
    beliefs: list[tuple[float, np.ndarray]] = field(default_factory=list)
    """In tracking, each `[target, 7]`: see `BELIEF_COLUMNS`."""
    events: list[tuple[float, Event]] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)
    jumps: list[tuple[float, float]] = field(default_factory=list)
    """When its clock jumped, and by how many seconds."""
    offsets: dict[str, float] = field(default_factory=dict)
    """How far ahead the clock of each robot, or other sender, was, where that was found and taken out."""
    notes: list[str] = field(default_factory=list)
    """What else is amiss, each reading on from the log's name."""
    odometric: set[str] = field(default_factory=set)
    """The robots whose poses are their own odometry. Only a bag tells this, or the next."""
    pose_lags: dict[str, float] = field(default_factory=dict)
    """By how many seconds a body's stamps were put forward, because even the newest were that old on arrival.

    That is right if its sender's clock was behind. If its poses were really so late, they are now timed too late.
    """

    @property
    def complete(self) -> bool:
        """False if it is cut or damaged. The rest then holds all that could be read."""
        return not self.losses

    def add_poses(self, body: str, time: np.ndarray, poses: np.ndarray) -> None:
        """From `[sample, 7]`: x, y, z, then the quaternion w, x, y, z."""
        w, x, y, z = poses[:, 3:].T
        with np.errstate(all="ignore"):  # What is not finite stays so, and replay leaves it out.
            yaw = np.arctan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
        table = np.column_stack([time, poses[:, :2], yaw, poses[:, 2:]])
        if body in self.poses:
            table = np.concatenate([np.hstack([self.poses[body], self.attitudes[body]]), table])
        self.poses[body], self.attitudes[body] = table[:, :4], table[:, 4:]

    def shift(self, seconds: float) -> None:
        """Move all of it in time."""
        for rows in (*self.poses.values(), *(joints.rows for joints in self.joints.values())):
            rows[:, 0] += seconds
        self.decisions = {robot: steps.shifted(seconds) for robot, steps in self.decisions.items()}
        self.beliefs = [(time + seconds, values) for time, values in self.beliefs]
        self.events = [(time + seconds, event) for time, event in self.events]
        self.losses = [loss.mapped(lambda time: time + seconds) for loss in self.losses]
        self.jumps = [(time + seconds, size) for time, size in self.jumps]


def by_name(values: np.ndarray, given: tuple[str, ...], wanted: tuple[str, ...]) -> np.ndarray:
    """From `[sample, given]` to `[sample, wanted]`, with NaN for a joint that is not given."""
    if given == wanted:
        return values
    padded = np.column_stack([values, np.full(len(values), np.nan)])
    return padded[:, [given.index(name) if name in given else -1 for name in wanted]]
