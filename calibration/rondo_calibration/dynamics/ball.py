"""A ball that rolls on the level, touched by nothing."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.polynomial import polynomial

from rondo_calibration.dynamics.experiment import Experiment, Measure, Quantity, Values, mean_where
from rondo_calibration.dynamics.parameters import Parameter, middle, uncalibrated
from rondo_calibration.dynamics.records import Record, Series
from rondo_calibration.dynamics.segments import END, Segment, around, moments
from rondo_core.robot.spec import Robot
from rondo_core.rules import BALL
from rondo_sim.world.objects import ball_friction
from rondo_sim.world.scene import ball_alone

SETTLING = 0.3
"""It must have rolled for this long before a segment, in seconds, so that no hand or skid is in it."""
GAP = 0.35
SLOWEST = 0.03
"""In m/s."""
ROUGHEST = 0.012
"""A path that is further from a parabola, in metres, has a touch in it."""


class Ball(Experiment):
    subject, lead, run_up, most = "ball", 0.8, 0.8, 200
    channels = (Quantity("x", "m", 0.001), Quantity("y", "m", 0.001))
    measures = (Measure("position", (0, 1), distance=True),)

    def __init__(self, robot: Robot, records: Sequence[Record]) -> None:
        usual = uncalibrated(robot).randomisation
        self._radius, self._sliding = records[0].radius, middle(usual.ball_friction)
        self.model, rolling = ball_alone(robot, self._radius), middle(usual.ball_rolling)
        self.parameters = (Parameter("ball_rolling", "", rolling, (0.0005, 0.3), 0.15 * rolling, relative=True),)
        self.segments = [segment for record in records for segment in self._cut(record)]
        self.blind = {}

    def simulate(self, values: Values, segments: Sequence[Segment], clock: np.ndarray) -> np.ndarray:
        model, rolling = self.model, values["ball_rolling"]
        friction = np.repeat(model.geom_friction[None], len(rolling), 0)
        friction[:, model.geom(BALL).id] = ball_friction(np.full_like(rolling, self._sliding), rolling, self._radius)
        vx, vy = np.transpose([each.start for each in segments])
        qvel = np.stack([vx, vy, 0 * vx, -vy / self._radius, vx / self._radius, 0 * vx], -1)
        state = np.tile(model.qpos0, (len(vx), 1)), qvel
        idle = np.empty((len(rolling), len(vx), len(clock) - 1, 0))
        return self.roll_out({"geom_friction": friction}, state, idle, lambda qpos, _: qpos[:, :2].copy())

    def align(self, simulated: np.ndarray, measured: np.ndarray, times: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Its velocity is as unknown as its place, and it slows at the same rate whatever they are."""
        miss, times = measured - simulated, times - mean_where(times, known)
        slope = mean_where(miss * times, known) / mean_where(times**2, known)
        return simulated + mean_where(miss, known) + slope * times

    def _cut(self, record: Record) -> Iterator[Segment]:
        poses, before = record.poses(), self.lead + SETTLING
        places = Series(poses.times, poses.values[:, :2])

        def parabola(moment: float) -> tuple[np.ndarray, float]:
            """Its velocities `[start or end, 2]`, and how far the path is from it."""
            path = around(places, moment, before)
            terms = polynomial.polyfit(path.times, path.values, 2)
            misses = np.hypot(*(polynomial.polyval(path.times, terms) - path.values.T))
            return polynomial.polyval([-self.lead, END], polynomial.polyder(terms)).T, np.sqrt(np.mean(misses**2))

        def usable(moment: float) -> bool:
            if not places.covers(moment - before, moment + END, GAP):
                return False
            (first, last), roughness = parabola(moment)
            return roughness < ROUGHEST and first @ last > SLOWEST * np.hypot(*first) > SLOWEST**2

        for moment in moments(record, places.times, self.lead, usable):
            yield Segment(record, moment, [around(places, moment, self.lead)], parabola(moment)[0][0])
