"""A differential drive: its commands, against its poses and its own wheels' odometry."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import cast

import numpy as np
import torch

from rondo_calibration.dynamics.drivers import Driver, find_driver, wheel_goals
from rondo_calibration.dynamics.experiment import Blind, Measure, Quantity, Values, mean_where
from rondo_calibration.dynamics.parameters import Parameter, factor, middle
from rondo_calibration.dynamics.records import Record, Series
from rondo_calibration.dynamics.robot_experiment import RobotExperiment
from rondo_calibration.dynamics.segments import END, GAP_PERIODS, Segment, around, moments
from rondo_core.robot.differential import DifferentialDrive
from rondo_core.robot.spec import Robot
from rondo_sim.robots.plant import past_dead_band

X, Y, YAW, SPEED, TURN = range(5)


class Wheels(RobotExperiment):
    subject, lead, run_up, most = "wheels", 0.3, 1.0, 400
    longest_delays = (0.6, 0.45)
    channels = (
        Quantity("x", "m", 0.001),
        Quantity("y", "m", 0.001),
        Quantity("heading", "rad", 0.003),
        Quantity("speed", "m/s", 0.001, late=True),
        Quantity("turn rate", "rad/s", 0.01, late=True),
    )
    measures = (
        Measure("position", (X, Y), distance=True),
        Measure("heading", (YAW,)),
        Measure("speed", (SPEED,)),
        Measure("turn rate", (TURN,)),
    )

    def __init__(self, robot: Robot, records: Sequence[Record]) -> None:
        super().__init__(robot, records)
        self._drive = drive = cast(DifferentialDrive, robot.drive)
        drawn = self.usual.randomisation
        self.nuisances = {"mass": drawn.mass, "friction": drawn.friction}
        top = drive.max_speed
        self.parameters = (
            *self.delays(middle(self.usual.sensors.delay), margin=0.015),
            factor("wheel_radius", "m", drive.wheel_radius, 1.8, 0.03),
            factor("wheel_separation", "m", drive.wheel_separation, 1.8, 0.03),
            factor("motor_gain", "", 1.0, 3.5, 0.05),
            Parameter("dead_band", "m/s", 0.0, (0.0, top / 2), 0.02 * top),
            # It shows as a lag of about two physics steps, which messages that come a step late also make.
            factor("motor_strength", "", middle(drawn.motor_strength), 8, 0.2, grain=0.6),
        )
        drivers = [(record, find_driver(drive, record)) for record in records]
        self._odometric = all(record.odometric for record in records if record.name in record.log.poses)
        self.segments = [segment for record, driver in drivers for segment in self._cut(record, driver)]
        self.warnings = [
            f"in {record.log.path}, {record.name} moves {driver.value}; the fit allows for that, and training does not"
            for record, driver in drivers
            if driver is not Driver.SPECIFIED
        ]
        tracked, counted = (any(each.measured[kind].times.size for each in self.segments) for kind in (0, 1))
        if not tracked:
            reason = "the logs hold no poses of the robot"
            self.blind |= dict.fromkeys(("wheel_radius", "wheel_separation"), Blind(reason))
            self.blind["sensor_delay"] = Blind(f"{reason}, so only the sum of the delays shows", ("command_delay",))
        elif self._odometric:
            reason = "the poses are the robot's own odometry, which takes the driver's geometry for true"
            self.blind["wheel_radius"] = Blind(reason)
            # A TurtleBot3's odometry has its heading from the IMU, so the fit needs the freedom.
            self.incidental = {"wheel_separation": reason}
            if not counted:
                self.blind["sensor_delay"] = Blind("the logs hold no speeds of the wheels")
        elif not counted:
            reason = "the logs hold no odometry"
            self.blind["sensor_delay"] = Blind(reason)
            self.blind["motor_gain"] = Blind(f"{reason}, so a larger wheel looks the same", ("wheel_radius",))

    def simulate(self, values: Values, segments: Sequence[Segment], clock: np.ndarray) -> np.ndarray:
        model, drive, fields = self.model, self._drive, self.fields(values)
        controls = np.zeros((len(values["dead_band"]), len(segments), len(clock) - 1, model.nu))
        for index, (delay, band) in enumerate(zip(values["command_delay"], values["dead_band"], strict=True)):
            for row, told in zip(controls[index], filter(None, (each.commands for each in segments)), strict=True):
                left = past_dead_band(told.values, band / drive.wheel_radius)
                row[:, self.actuators] = Series(told.times, left).means(clock - delay)
        dofs = model.jnt_dofadr[model.actuator_trnid[self.actuators, 0]]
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
        """Between samples this far apart, a late and strong motor looks much like an early and weak one.

        Physics steps make ripples along that valley, so all of it is tried, a step to either side.
        """
        model, actuator = self.model, self.actuators[0]
        wheel = model.jnt_dofadr[model.actuator_trnid[actuator, 0]]
        inertia = model.dof_M0[wheel] + model.body_subtreemass[0] * values["wheel_radius"] ** 2 / 2
        lag = inertia / abs(model.actuator_biasprm[actuator, 2]) / values["motor_strength"]
        shifts = np.linspace(-1, 1, 11) * model.opt.timestep
        return [
            {
                "command_delay": values["command_delay"] + shift + aside * model.opt.timestep,
                "sensor_delay": values["sensor_delay"] + sensed,
                "motor_strength": values["motor_strength"] * lag / (lag - shift),
            }
            for shift, aside, sensed in product(shifts[shifts < lag], (-0.1, 0, 0.1), shifts)
        ]

    def _cut(self, record: Record, driver: Driver) -> Iterator[Segment]:
        poses, odometry = record.poses(), record.readings("odometry", 2)
        if record.odometric and not self._odometric:  # It would pull the others' measured geometry to the driver's.
            poses = poses.between(0, 0)
        goals = wheel_goals(self._drive, record.commands(2), driver)
        told = Series(goals.times, goals.values / self._drive.wheel_radius)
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
            commands = around(told, moment, self.run_up + sum(self.longest_delays) + gap)
            yield Segment(record, moment, [around(each, moment, self.lead) for each in sources], np.empty(0), commands)
