"""A humanoid on the floor: its targets, against its joint angles and the height of its trunk."""

from collections.abc import Iterator, Sequence
from typing import cast

import mujoco
import numpy as np

from rondo_calibration.dynamics.experiment import Blind, Measure, Quantity, Values
from rondo_calibration.dynamics.parameters import Parameter, factor
from rondo_calibration.dynamics.records import Record, Series
from rondo_calibration.dynamics.robot_experiment import RobotExperiment
from rondo_calibration.dynamics.segments import END, Segment, around, moments
from rondo_core.controller import JOINT_ANGLES
from rondo_core.errors import RondoError
from rondo_core.robot.legs import Legs
from rondo_core.robot.spec import Robot
from rondo_sim.robots.contacts import FLOOR_BIT

GAP = 0.1
"""A longer silence, in seconds, is a gap in the log."""
UPRIGHT = 8.5
"""On its feet, the accelerometer's mean along the trunk is above this, in m/s²."""
STIRRING = 0.02
"""Some target must move this far in a segment, in radians."""
LEGS_TRUST = 0.05
"""Under a payload that the model lacks, a leg's servos look softer than they are. The arms' and the head's do not."""


class Servos(RobotExperiment):
    subject, lead, run_up, most = "servos", 0.3, 0.6, 100
    longest_delays = (0.25, 0.1)
    motion = "moves upright"
    # The trunk's height hardly tells the delays apart, so the fit settles on a ripple, a physics step or so away.
    delay_split = 0.01

    def __init__(self, robot: Robot, records: Sequence[Record]) -> None:
        super().__init__(robot, records)
        model, legs, names = self.model, cast(Legs, robot.drive), robot.drive.names
        drawn = self.usual.randomisation
        self.nuisances = {"mass": drawn.mass, "friction": drawn.friction, "payload": (0, drawn.payload)}
        joints = model.actuator_trnid[self.actuators, 0]
        self._angles, dofs = model.jnt_qposadr[joints], model.jnt_dofadr[joints]
        gain, damping = model.actuator_gainprm[self.actuators, 0].mean(), model.dof_damping[dofs].mean()
        if not damping:
            raise RondoError(f"--mjcf: the joints of {robot.model} have no damping, from which the fit would start")
        self.parameters = (
            *self.delays(self.usual.sensors.joint_delay / 2, margin=0.008),
            factor("servo_gain", "Nm/rad", gain, 5, 0.1),
            factor("servo_damping", "Nm s/rad", damping, 8, 0.1),
            Parameter("servo_friction", "Nm", model.dof_frictionloss[dofs].mean(), (0.0, gain / 20), gain / 1000),
            factor("motor_strength", "", 1.0, 4, 0.1),
        )
        trusts = np.where(sum(abs(legs.pose(move)) for move in ("lift", "aside", "turn")), LEGS_TRUST, 1)
        angles = (Quantity(name, "rad", 0.001, late=True, trust=each) for name, each in zip(names, trusts, strict=True))
        self.channels = (*angles, Quantity("height", "m", 0.001))
        self.measures = (Measure("joint angles", tuple(range(len(names)))),)
        self.segments = [segment for record in records for segment in self._cut(record)]
        if not any(each.measured[1].times.size for each in self.segments):
            reason = "the logs hold no poses of the trunk, so only the sum of the delays shows"
            self.blind["sensor_delay"] = Blind(reason, ("command_delay",))

    def simulate(self, values: Values, segments: Sequence[Segment], clock: np.ndarray) -> np.ndarray:
        controls = np.zeros((len(values["command_delay"]), len(segments), len(clock) - 1, self.model.nu))
        for rows, delay in zip(controls, values["command_delay"], strict=True):
            rows[..., self.actuators] = [each.commands.means(clock - delay) for each in segments if each.commands]
        state = np.array([each.start for each in segments]), np.zeros((len(segments), self.model.nv))
        read = [*self._angles, 2]
        return self.roll_out(self.fields(values), state, controls, lambda qpos, _: qpos[:, read])

    def _cut(self, record: Record) -> Iterator[Segment]:
        names = self.robot.drive.names
        logged = next(robot.joints for robot in record.log.info.robots if robot.name == record.name)
        if sorted(logged) != sorted(names):
            raise RondoError(f"{record.log.path}: the joints of {record.name} are not those of {self.robot.name}")
        order = [logged.index(name) for name in names]
        targets, angles = (
            Series(each.times, each.values[:, order])
            for each in (record.commands(len(names)), record.readings(JOINT_ANGLES, len(names)))
        )
        poses, forces = record.poses(), record.readings("accelerometer", 3)
        sources = [angles, Series(poses.times, poses.values[:, 3:])]

        def usable(moment: float) -> bool:
            span = moment - self.run_up, moment + END
            return (
                all(each.covers(*span, max(GAP, 2.5 * record.period)) for each in (targets, angles))
                and np.ptp(targets.between(*span).values, axis=0).max() > STIRRING
                and not ((felt := forces.between(*span).values[:, 2]).size and felt.mean() < UPRIGHT)
            )

        for moment in moments(record, targets.times, self.lead, usable):
            measured = [around(each, moment, self.lead) for each in sources]
            commands = around(targets, moment, self.run_up + sum(self.longest_delays) + GAP)
            yield Segment(record, moment, measured, self._standing(angles.held(moment - self.run_up)), commands)

    def _standing(self, angles: np.ndarray) -> np.ndarray:
        """The qpos with those angles in which its lowest part, a sole, lies flat on the floor."""
        model, data = self.model, mujoco.MjData(self.model)
        solids = np.flatnonzero(model.geom_contype & FLOOR_BIT)
        floor = model.geom("floor").id

        def heights() -> np.ndarray:
            mujoco.mj_kinematics(model, data)
            return np.array([mujoco.mj_geomDistance(model, data, floor, geom, 10, None) for geom in solids])

        data.qpos[self._angles] = angles
        foot = model.geom_bodyid[solids[heights().argmin()]]
        mujoco.mju_negQuat(data.qpos[3:7], data.xquat[foot])
        data.qpos[2] -= heights().min()
        return data.qpos.copy()
