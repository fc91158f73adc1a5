"""The match log that a bag is translated to, with what only a bag tells of its poses."""

from dataclasses import dataclass, field

from rondo_core.log.match_log import MatchLog


@dataclass
class BagLog(MatchLog):
    odometric: set[str] = field(default_factory=set)
    """The robots whose poses are their own odometry."""
    pose_lags: dict[str, float] = field(default_factory=dict)
    """By how many seconds a body's stamps were put forward, because even the newest were that old on arrival.

    That is right if its sender's clock was behind. If its poses were really so late, they are now timed too late.
    """
