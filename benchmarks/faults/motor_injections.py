"""The faults that only a robot with a low-level interface has. Its whole state comes in one message."""

import cmath
import math
from typing import Any

import numpy as np

from benchmarks.faults.injections import MOTORS, carry, fault, tamper_with
from benchmarks.faults.low_level import LowLevelLoop


def _freeze(loop: LowLevelLoop, *readings: str) -> None:
    """These keep their next values, while the rest of the message goes on."""
    held: dict[str, np.ndarray] = {}

    def repeat(state: Any) -> Any:
        for reading in readings:
            fields = loop.supervisor.hardware.readings[reading]
            fields.write(held.setdefault(reading, fields.read(state)), state)
        return state

    tamper_with(loop, loop.supervisor.pace.topic, repeat)


@fault(MOTORS)
def frozen_state(loop: LowLevelLoop, name: str, rng: np.random.Generator) -> None:
    _freeze(loop, *loop.supervisor.hardware.readings)


@fault(MOTORS)
def frozen_imu_in_state(loop: LowLevelLoop, name: str, rng: np.random.Generator) -> None:
    _freeze(loop, "gyro", "accelerometer")


@fault(MOTORS)
def frozen_motors(loop: LowLevelLoop, name: str, rng: np.random.Generator) -> None:
    _freeze(loop, "joint_angles", "joint_velocities")


@fault(MOTORS)
def nan_in_state(loop: LowLevelLoop, name: str, rng: np.random.Generator) -> None:
    readings = loop.supervisor.hardware.readings
    fields = readings[str(rng.choice(list(readings)))]
    tamper_with(loop, loop.supervisor.pace.topic, lambda state: fields.write(fields.read(state) * math.nan, state))


@fault(MOTORS)
def knocked_over(loop: LowLevelLoop, name: str, rng: np.random.Generator) -> None:
    turn = cmath.rect(math.pi / 2, rng.uniform(0, math.tau))
    carry(loop, name, rng.uniform(0.5, 0.9), np.array([0, 0, 0.1]), np.array([turn.real, turn.imag, 0]))


@fault(MOTORS)
def emergency_stop(loop: LowLevelLoop, name: str, rng: np.random.Generator) -> None:
    loop.supervisor.emergency = True
    loop.supervisor.disarm()
