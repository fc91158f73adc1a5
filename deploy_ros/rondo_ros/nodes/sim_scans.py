"""A simulated lidar's revolution, as its driver would publish it. It needs the whole of Rondo, and no ROS."""

import math
from array import array
from typing import Any

import numpy as np

from rondo_core.profile import ScanTopic
from rondo_sim.sensors.lidar.lidars import Revolution

NO_RETURN = {"zero": 0.0, "nan": math.nan, "infinity": math.inf}


def write_scan(revolution: Revolution, settings: ScanTopic, message: Any) -> float:
    """Fill in a LaserScan but for its stamp, and return how many seconds ago that is."""
    model, ranges, tick = revolution.lidar.model, revolution.ranges, revolution.tick
    step, beams = math.tau / len(ranges), np.flatnonzero(ranges)
    first, last = (int(beams[0]), int(beams[-1])) if model.timed and len(beams) else (0, len(ranges) - 1)
    kept = np.where(ranges > 0, ranges, NO_RETURN[model.no_return])[first : last + 1]
    opening, closing = (math.tau + revolution.first_angle - beam * step for beam in (first, last))
    message.angle_min, message.angle_max = (closing, opening) if settings.reversed else (opening, closing)
    message.angle_increment = step if settings.reversed else -step
    message.time_increment, message.scan_time = tick, tick * len(ranges)
    message.range_min, message.range_max = map(float, model.claimed_range or (model.range_min, model.range_max))
    message.ranges = array("f", kept[::-1] if settings.reversed else kept)
    message.header.frame_id = "base_scan"
    return revolution.age + tick * (len(ranges) - (last if settings.stamp == "last" else first))
