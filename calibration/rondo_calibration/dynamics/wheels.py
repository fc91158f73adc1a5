"""A differential drive: its commands, against its poses and its own wheels' odometry."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch

from rondo_calibration.dynamics.experiment import Blind, Channel, Experiment, Measure, Values, mean_where
from rondo_calibration.dynamics.parameters import Parameter, delays, factor, middle, uncalibrated
from rondo_calibration.dynamics.records import Record, Series
from rondo_calibration.dynamics.segments import END, Segment, around, moments
from rondo_sim.drive import DifferentialDrive
from rondo_sim.plant import Fields, past_dead_band, set_plant
from rondo_sim.robot import Robot
from rondo_sim.scene import actuators_of, alone

LONGEST_DELAYS = (0.6, 0.45)
X, Y, YAW, SPEED, TURN = range(5)
GAP_PERIODS = 3.5
"""A longer silence, in control periods, is a gap in the log."""


class Wheels(Experiment):
    subject, lead, run_up, most = "wheels", 0.3, 1.0, 400
    channels = (
        Channel("x", "m", 0.001),
        Channel("y", "m", 0.001),
        Channel("heading", "rad", 0.003),
        Channel("speed", "m/s", 0.001, late=True),
        Channel("turn rate", "rad/s", 0.01, late=True),
    )
    measures = (
        Measure("position", (X, Y), distance=True),
        Measure("heading", (YAW,)),
        Measure("speed", (SPEED,)),
        Measure("turn rate", (TURN,)),
    )

    def __init__(self, robot: Robot, drive: DifferentialDrive, records: Sequence[Record]) -> None:
        self._robot, self._drive, self.model = robot, drive, alone(robot)
        self._actuators = actuators_of(self.model, drive.names)
        top = drive.max_speed
        self.parameters = (
            *delays(robot, LONGEST_DELAYS, margin=0.015),
            factor("wheel_radius", "m", drive.wheel_radius, 1.8, 0.03),
            factor("wheel_separation", "m", drive.wheel_separation, 1.8, 0.03),
            factor("motor_gain", "", 1.0, 3.5, 0.05),
            Parameter("dead_band", "m/s", 0.0, (0.0, top / 2), 0.02 * top),
            # It shows as a lag of about two physics steps, which messages that come a step late also make.
            factor("motor_strength", "", middle(uncalibrated(robot).randomisation.motor_strength), 8, 0.2, grain=0.6),
        )
        self.segments = [segment for record in records for segment in self._cut(record)]
        tracked, counted = (any(each.measured[kind].times.size for each in self.segments) for kind in (0, 1))
        self.blind = {}
        if not tracked:
            reason = "the logs hold no poses of the robot"
            self.blind |= dict.fromkeys(("wheel_radius", "wheel_separation"), Blind(reason))
            self.blind["sensor_delay"] = Blind(f"{reason}, so only the sum of the delays shows", ("command_delay",))
        elif not counted:
            reason = "the logs hold no odometry"
            self.blind["sensor_delay"] = Blind(reason)
            self.blind["motor_gain"] = Blind(f"{reason}, so a larger wheel looks the same", ("wheel_radius",))

    def simulate(self, values: Values, segments: Sequence[Segment]) -> np.ndarray:
        model, drive = self.model, self._drive
        fields: Fields = {}
        set_plant(fields, model, self._robot, self._actuators, values)
        controls = np.zeros((len(values["dead_band"]), len(segments), len(self.clock) - 1, model.nu))
        for index, (delay, band) in enumerate(zip(values["command_delay"], values["dead_band"], strict=True)):
            for row, told in zip(controls[index], filter(None, (each.commands for each in segments)), strict=True):
                left = past_dead_band(told.values, band / drive.wheel_radius)
                row[:, self._actuators] = self.delayed(Series(told.times, left), delay)
        dofs = model.jnt_dofadr[model.actuator_trnid[self._actuators, 0]]
        at_rest = np.tile(model.qpos0, (len(segments), 1)), np.zeros((len(segments), model.nv))
        trace = self.roll_out(fields, at_rest, controls, lambda qpos, qvel: np.hstack([qpos[:, :7], qvel[:, dofs]]))
        qw, qx, qy, qz = np.moveaxis(trace[..., 3:7], -1, 0)
        yaw = np.unwrap(np.arctan2(2 * (qx * qy + qw * qz), 1 - 2 * (qy * qy + qz * qz)))
        return np.concatenate([trace[..., :2], yaw[..., None], drive.twist(torch.tensor(trace[..., 7:])).numpy()], -1)

    def align(self, simulated: np.ndarray, measured: np.ndarray, times: np.ndarray, known: np.ndarray) -> np.ndarray:
        """The floor is the same everywhere, so a simulation is turned and shifted. Its speeds stay as they are."""
        turn = mean_where(measured - simulated, known)[..., YAW]
        place = (simulated[..., X] + 1j * simulated[..., Y]) * np.exp(1j * turn)
        turned = np.concatenate([np.stack([place.real, place.imag], -1), simulated[..., YAW:]], -1)
        return turned + mean_where(measured - turned, known) * (np.arange(len(self.channels)) <= YAW)

    def rivals(self, values: Mapping[str, float]) -> list[dict[str, float]]:
        """Between samples this far apart, a late and strong motor looks much like an early and weak one."""
        return [
            {name: values[name] + shift for name in ("command_delay", "sensor_delay")}
            | {"motor_strength": values["motor_strength"] * strength}
            for shift in np.linspace(-0.4, 0.4, 5) * self.model.opt.timestep
            for strength in (0.7, 0.85, 1, 1.2, 1.4)
        ]

    def _cut(self, record: Record) -> Iterator[Segment]:
        twists, poses, odometry = record.commands(2), record.poses(), record.readings("odometry", 2)
        told = Series(twists.times, self._drive.controls(torch.tensor(twists.values)).numpy())
        sources = [Series(poses.times, poses.values[:, :3]), odometry]
        gap, leading = GAP_PERIODS * record.period, sources[0] if poses.times.size else odometry

        def usable(moment: float) -> bool:
            return bool(
                told.covers(moment - self.run_up, moment + END, gap)
                and leading.covers(moment - self.lead, moment + END, gap)
                and leading.between(moment - self.lead, moment).times.size > 0
                and told.between(moment - self.lead, moment + END).values.any()
            )

        for moment in moments(record, told.times, self.lead, usable):
            commands = around(told, moment, self.run_up + sum(LONGEST_DELAYS) + gap)
            yield Segment(record, moment, [around(each, moment, self.lead) for each in sources], np.empty(0), commands)
