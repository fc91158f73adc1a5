"""Which moments of a log show a robot that is left to itself."""

import numpy as np

from rondo_calibration.dynamics.records import Record
from rondo_core.arena import Arena, Movable
from rondo_core.games.custom import CustomRules
from rondo_core.log.format import Entrant, MatchInfo
from rondo_core.log.reader import read_log
from rondo_core.log.writer import LogWriter


def test_a_robot_that_may_be_pushing_a_box_is_disturbed(tmp_path):
    arena = Arena(size=(10, 10), obstacles=0, objects=(Movable(name="crate", size=(0.3, 0.4, 0.1)),))
    game, robot = CustomRules(name="push", code="push.py:Push"), Entrant(name="blue1", team=0, radius=0.1)
    info = MatchInfo(source="simulation", game=game, arena=arena, robots=(robot,), control_rate=10)
    with LogWriter(path := tmp_path / "push.mcap", info) as log:
        for step in range(11):
            log.pose("blue1", step * 10**8, step / 10, 0, 0)
            log.pose("crate", step * 10**8, 1.15, 0, 0)
    # From x = 0.76 on, it is within its own radius, the box's half diagonal of 0.25 and the clearance of 0.04.
    np.testing.assert_allclose(Record(read_log(path), "blue1", 0.1).disturbances(), [0.8, 0.9, 1.0])
