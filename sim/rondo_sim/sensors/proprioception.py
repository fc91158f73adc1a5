"""What the driver of a robot on legs publishes: its joints, a gyro and an accelerometer. No orientation."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rondo_core.readings import JOINT_VELOCITIES, Readings
from rondo_sim.common import quaternions
from rondo_sim.common.delay_line import DelayLine
from rondo_sim.config.imperfections import Sensors
from rondo_sim.sensors.sensor import Sensor
from rondo_sim.world.embodiments.legged import Legged
from rondo_sim.world.state import LeggedState
from rondo_sim.world.world import World

GRAVITY = 9.81


class Proprioception(Sensor):
    """A teacher is told the trunk's state, its payload and the joints' offsets instead."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        embodiment, scenario = world.simulation.embodiment, world.scenario
        assert isinstance(embodiment, Legged) and world.state.posture
        self._hidden = {"payload": embodiment.payloads, "zeros": embodiment.zeros}
        delays = scenario.sensor_delays(of_joints=True)
        self._measured = JointsAndImu(
            scenario.sensors,
            delays,
            world.period,
            world.state.posture,
            embodiment.zeros,
            world.generator,
            embodiment.legs.joint_velocities,
        )

    def update(self, placed: Tensor) -> None:
        assert self.world.state.posture
        self._measured.measure(self.world.state.posture, self.world.fresh)

    def read(self, team: int, noisy: bool) -> Readings:
        assert self.world.state.posture
        readings = self._measured.readings if noisy else self.world.state.posture.truth() | self._hidden
        return {name: values[:, self.world.teams[team]] for name, values in readings.items()}


class JointsAndImu:
    """The gyro and the accelerometer give their means since the last measurement, as a robot's node does."""

    def __init__(
        self,
        settings: Sensors,
        known: Sequence[tuple[float, float] | None],
        period: float,
        posture: LeggedState,
        zeros: Tensor,
        generator: torch.Generator,
        velocities: bool = False,
    ) -> None:
        """`known` has a range of delays for each robot that has its own.

        `zeros` `[world, robot, joint]` are the true angles at which the joints read 0.
        """
        self._period, self._zeros, self._generator = period, zeros, generator

        def within(most: float, columns: int) -> Tensor:
            return most * (2 * torch.rand((*zeros.shape[:2], columns), generator=generator, device=zeros.device) - 1)

        self._lever, self._askew = within(settings.imu_offset, 3), within(settings.imu_angle, 3)
        self._biases = torch.cat([within(settings.gyro_bias, 3), within(settings.accelerometer_bias or 0, 3)], -1)
        joints, self._range = zeros.shape[-1], settings.accelerometer_range
        self._columns = {"joint_angles": joints, JOINT_VELOCITIES: joints * velocities, "gyro": 3, "accelerometer": 3}

        def by_column(*values: float) -> Tensor:
            return zeros.new_tensor(np.repeat(values, list(self._columns.values())))

        least, most = zeros.new_tensor([ends or (0, settings.joint_delay) for ends in known]).split(1, -1)
        self._delays = torch.lerp(least, most, within(1, 1).abs()) + by_column(0, 0, settings.imu_lag, settings.imu_lag)
        self._noise = by_column(
            settings.joint_noise, settings.joint_velocity_noise, settings.gyro_noise, settings.accelerometer_noise
        )
        self._before = posture
        self._line = DelayLine(torch.zeros_like(self._delays), period, float(self._delays.max()))
        self.readings: Readings = {}
        """Each is `[world, robot, ...]`."""

    def measure(self, posture: LeggedState, fresh: Tensor) -> None:
        """In the worlds of the mask `fresh`, the robots have just been put in place, at rest."""
        before, moving = self._before, ~fresh[:, None, None]
        gyro = quaternions.turned(before.orientation, posture.orientation) / self._period
        linear = quaternions.unrotate(posture.orientation, posture.velocity - before.velocity)
        swing = torch.linalg.cross(posture.spin - before.spin, self._lever)
        whirl = torch.linalg.cross(gyro, torch.linalg.cross(gyro, self._lever))
        force = GRAVITY * posture.up + torch.where(moving, (linear + swing) / self._period + whirl, 0)
        gyro, force = (v + torch.linalg.cross(self._askew, v) for v in (torch.where(moving, gyro, 0), force))

        imu = torch.cat([gyro, force.clamp(-self._range, self._range)], -1) + self._biases
        exact = torch.cat(
            [posture.angles - self._zeros, posture.speeds[..., : self._columns[JOINT_VELOCITIES]], imu], -1
        )
        late = self._line.pass_through(exact, self._delays, ~moving)
        measured = late + self._noise * torch.randn(late.shape, generator=self._generator, device=late.device)
        parts = zip(self._columns, measured.split(list(self._columns.values()), -1), strict=True)
        self.readings = {name: values for name, values in parts if values.shape[-1]}
        self._before = posture
