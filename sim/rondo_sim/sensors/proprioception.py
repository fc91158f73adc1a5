"""What a humanoid's own driver publishes: joint angles, a gyro and an accelerometer. No speeds, no orientation."""

from collections.abc import Sequence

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
        self._absent = () if scenario.kit(0)[0].legs.joint_velocities else (JOINT_VELOCITIES,)
        self._hidden = {"payload": embodiment.payloads, "zeros": embodiment.zeros}
        delays = scenario.sensor_delays(of_joints=True)
        self._measured = JointsAndImu(
            scenario.sensors, delays, world.period, world.state.posture, embodiment.zeros, world.generator
        )

    def update(self, placed: Tensor) -> None:
        assert self.world.state.posture
        self._measured.measure(self.world.state.posture, self.world.fresh)

    def read(self, team: int, noisy: bool) -> Readings:
        assert self.world.state.posture
        readings = self._measured.readings if noisy else self.world.state.posture.truth() | self._hidden
        return {
            name: values[:, self.world.teams[team]] for name, values in readings.items() if name not in self._absent
        }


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
    ) -> None:
        """`known` has a range of delays for each robot that has its own.

        `zeros` `[world, robot, joint]` are the true angles at which the joints read 0.
        """
        self._period, self._zeros, self._generator = period, zeros, generator

        def within(most: float, columns: int) -> Tensor:
            return most * (2 * torch.rand((*zeros.shape[:2], columns), generator=generator, device=zeros.device) - 1)

        self._lever, self._askew = within(settings.imu_offset, 3), within(settings.imu_angle, 3)
        self._bias = within(settings.gyro_bias, 3)
        draws, usual = within(1, 1).abs(), zeros.new_tensor([[0 if ends else settings.joint_delay] for ends in known])
        lags = draws * usual + zeros.new_tensor([0] * zeros.shape[-1] + [settings.imu_lag] * 6)
        least, most = zeros.new_tensor([ends or (0, 0) for ends in known]).unbind(-1)
        self._delays = torch.lerp(least, most, draws[..., 0])
        self._lag, self._range = (lags / period).clamp(max=1), settings.accelerometer_range
        noises = (
            [settings.joint_noise] * zeros.shape[-1] + [settings.gyro_noise] * 3 + [settings.accelerometer_noise] * 3
        )
        self._noise = zeros.new_tensor(noises)
        self._before, self._exact = posture, zeros.new_zeros(*zeros.shape[:2], len(noises))
        self._line = DelayLine(self._exact, period, float(self._delays.max())) if any(known) else None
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

        exact = torch.cat([posture.angles - self._zeros, gyro + self._bias, force.clamp(-self._range, self._range)], -1)
        late = torch.where(moving, torch.lerp(exact, self._exact, self._lag), exact)
        if self._line:
            late = self._line.pass_through(late, self._delays[..., None], ~moving)
        measured = late + self._noise * torch.randn(late.shape, generator=self._generator, device=late.device)
        self.readings = dict(
            zip(("joint_angles", "gyro", "accelerometer"), measured.tensor_split([-6, -3], -1), strict=True)
        )
        self.readings[JOINT_VELOCITIES] = posture.speeds
        self._before, self._exact = posture, exact
