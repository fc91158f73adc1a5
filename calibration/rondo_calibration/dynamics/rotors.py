"""A drone in level flight: its commands, against its poses and the velocity that its policy read."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch

from rondo_calibration.dynamics.experiment import Blind, Measure, Quantity, Values, mean_where
from rondo_calibration.dynamics.parameters import Parameter, middle
from rondo_calibration.dynamics.records import Record, Series
from rondo_calibration.dynamics.robot_experiment import RobotExperiment
from rondo_calibration.dynamics.segments import END, GAP_PERIODS, Segment, around, moments
from rondo_core.robot.spec import Robot
from rondo_core.tracking import Tracks
from rondo_sim.robots.flight_controller import TUNING, FlightController
from rondo_sim.robots.plant import kept_under_drag

PLACE, TILT, VELOCITY = (0, 1), (2, 3), (4, 5)
"""Pairs of channels, along the arena's x and y."""
AIRBORNE = 0.15
"""Any lower, in metres, a drone may be touching the floor, or riding on the air that it blows against it."""
LEVEL = 0.15
"""The most that its height changes in a segment, in metres."""
SIMULATED_HEIGHT = 10.0
TILT_SCAN = np.geomspace(0.1, 0.8, 12)


class Rotors(RobotExperiment):
    subject, lead, run_up, most = "flight", 0.3, 1.8, 120
    longest_delays = (0.5, 0.45)
    motion = "flies level"
    plays_ball = False
    channels = (
        Quantity("x", "m", 0.001),
        Quantity("y", "m", 0.001),
        Quantity("tilt to x", "rad", 0.005),
        Quantity("tilt to y", "rad", 0.005),
        Quantity("velocity x", "m/s", 0.01, late=True),
        Quantity("velocity y", "m/s", 0.01, late=True),
    )
    measures = (
        Measure("position", PLACE, distance=True),
        Measure("tilt", TILT, distance=True),
        Measure("velocity", VELOCITY, distance=True),
    )

    def __init__(self, robot: Robot, records: Sequence[Record]) -> None:
        super().__init__(robot, records)
        self.actuators, self._period = np.arange(self.model.nu), records[0].period
        drawn = self.usual.randomisation
        self.nuisances = {"mass": drawn.mass, "motor_strength": drawn.motor_strength}
        self.parameters = (
            *self.delays(middle(self.usual.sensors.delay), margin=0.015),
            _tuned("velocity_gain", "1/s", (0.4, 12.0), 0.1),
            _tuned("attitude_gain", "1/s", (1.5, 20.0), 0.15),
            _tuned("max_tilt", "rad", (0.05, 1.0), 0.1),
            Parameter("drag", "1/s", 0.0, (0.0, 3.0), 0.1),
        )
        self.segments = [segment for record in records for segment in self._cut(record)]
        if not any(each.measured[-1].times.size for each in self.segments):
            self.blind["sensor_delay"] = Blind("the logs hold no readings of a policy")

    def simulate(self, values: Values, segments: Sequence[Segment], clock: np.ndarray) -> np.ndarray:
        model, motors, fields = self.model, self.actuators, self.fields(values)

        def in_each_world(candidates: np.ndarray) -> torch.Tensor:
            return torch.tensor(np.broadcast_to(candidates, values["drag"].shape).repeat(len(segments)))

        hover = in_each_world(values.get("mass", np.ones(1)) / values.get("motor_strength", 1))
        controller = FlightController(model, motors, hover, {name: in_each_world(values[name]) for name in TUNING})
        powered = torch.ones_like(hover, dtype=torch.bool)
        kept = kept_under_drag(values["drag"].repeat(len(segments)), model.opt.timestep)[:, None]

        def thrusts(wanted: np.ndarray, qpos: np.ndarray, qvel: np.ndarray) -> np.ndarray:
            attitude, twist = torch.from_numpy(qpos[:, 3:7]), torch.from_numpy(qvel[:, :6])
            forces = controller.step(torch.from_numpy(wanted), attitude, twist, powered)
            qvel[:, :2] *= kept
            return forces.numpy()

        edges = clock - values["command_delay"][:, None]
        level = np.stack([each.commands.means(edges) for each in segments if each.commands], 1)
        qpos, qvel = np.tile(model.qpos0, (len(segments), 1)), np.zeros((len(segments), model.nv))
        qpos[:, 2], qvel[:, :2] = SIMULATED_HEIGHT, [each.start for each in segments]
        wanted = np.concatenate([level, np.zeros_like(level[..., :1])], -1)
        poses = self.roll_out(fields, (qpos, qvel), wanted, lambda qpos, _: qpos[:, :7].copy(), thrusts)
        velocity = self._as_tracked(poses[..., 0] + 1j * poses[..., 1])
        return np.concatenate([poses[..., :2], _tilt(poses[..., 3:]), _pair(velocity)], -1)

    def align(self, simulated: np.ndarray, measured: np.ndarray, times: np.ndarray, known: np.ndarray) -> np.ndarray:
        """It is shifted, and tilted as far as its markers sit askew. Its velocities stay as they are."""
        return simulated + mean_where(measured - simulated, known) * [not each.late for each in self.channels]

    def rivals(self, values: Mapping[str, float]) -> list[dict[str, float]]:
        """A limit that the simulation never reaches has no slope for a search to follow."""
        return [{"max_tilt": tilt} for tilt in TILT_SCAN]

    def _as_tracked(self, places: np.ndarray) -> np.ndarray:
        """At each physics step, the velocity that a policy reads if it has had a pose then, and each period before."""
        stride, steps = round(self._period / self.model.opt.timestep), places.shape[-1]
        padded = np.pad(places, ((0, 0), (0, 0), (0, -steps % stride)), "edge")
        periods = np.split(padded, padded.shape[-1] // stride, -1)
        still = np.zeros_like(periods[0])
        tracks, velocities = Tracks(still, still + 1, still, np.full(still.shape, -np.inf)), []
        for number, place in enumerate(periods):
            tracks = tracks.update(place, still + 1, np.full(still.shape, number * stride * self.model.opt.timestep))
            velocities.append(tracks.velocity)
        return np.concatenate(velocities, -1)[..., :steps]

    def _cut(self, record: Record) -> Iterator[Segment]:
        poses = record.poses()
        if not poses.times.size:
            return

        def in_the_arena(own: Series) -> Series:
            heading = np.exp(1j * np.interp(own.times, poses.times, poses.values[:, 2]))
            return Series(own.times, _pair(own.values @ [1, 1j] * heading))

        told = in_the_arena(record.commands(2))
        places = Series(poses.times, poses.values[:, :2])
        attitudes = record.attitudes()
        tilts = Series(attitudes.times, _tilt(attitudes.values))
        sources = [places, tilts, in_the_arena(record.readings("odometry", 2))]
        gap = GAP_PERIODS * record.period

        def usable(moment: float) -> bool:
            first, last = moment - self.run_up, moment + END
            if not (told.covers(first, last, gap) and poses.covers(first, last, gap)):
                return False
            heights = poses.between(first, last).values[:, 3]
            return bool(
                heights.min() > AIRBORNE
                and np.ptp(heights) < LEVEL
                and poses.between(moment - self.lead, moment).times.size > 0
                and told.between(moment - self.lead, last).values.any()
            )

        for moment in moments(record, told.times, self.lead, usable, settling=self.run_up / 2):
            early = places.between(moment - self.run_up - gap, moment - self.run_up + gap)
            seconds = np.ptp(early.times)
            velocity = (early.values[-1] - early.values[0]) / seconds if seconds else np.zeros(2)
            commands = around(told, moment, self.run_up + sum(self.longest_delays) + gap)
            yield Segment(record, moment, [around(each, moment, self.lead) for each in sources], velocity, commands)


def _tuned(name: str, unit: str, bounds: tuple[float, float], share: float) -> Parameter:
    return Parameter(name, unit, TUNING[name], bounds, share * TUNING[name], relative=True)


def _tilt(quaternions: np.ndarray) -> np.ndarray:
    """`[..., 2]`: how far the body's z leans towards the arena's x and y, as sines. NaN stays NaN."""
    w, x, y, z = np.moveaxis(quaternions, -1, 0)
    return 2 * np.stack([x * z + w * y, y * z - w * x], -1)


def _pair(vectors: np.ndarray) -> np.ndarray:
    return np.stack([vectors.real, vectors.imag], -1)
