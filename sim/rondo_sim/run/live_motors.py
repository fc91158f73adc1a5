"""Joints whose gains come with each command, in a live world."""

import mujoco
import numpy as np

from rondo_sim.backends.batch import BatchBackend
from rondo_sim.world.simulation import Simulation

Command = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Each joint's target, stiffness and damping."""


class LiveMotors:
    """One robot's. A hand holds its trunk where it began, until it is first sent a stiffness."""

    def __init__(self, simulation: Simulation, robot: int, stance: np.ndarray) -> None:
        assert isinstance(simulation.backend, BatchBackend)
        scene, self._batch = simulation.scene, simulation.backend.batch
        self._actuators, self._stance = scene.joint_actuators[robot], stance.copy()
        self._gain, self._bias = (self._batch.expand(name)[0] for name in ("actuator_gainprm", "actuator_biasprm"))
        self._strength = self._gain[self._actuators, 0] / scene.model.actuator_gainprm[self._actuators, 0]
        """As it was drawn for this world."""
        trunk = np.flatnonzero(scene.model.jnt_type == mujoco.mjtJoint.mjJNT_FREE)[robot]
        self._pose = scene.model.jnt_qposadr[trunk] + np.arange(7)
        self._twist = scene.model.jnt_dofadr[trunk] + np.arange(6)
        self._angles = scene.model.jnt_qposadr[scene.model.actuator_trnid[self._actuators, 0]]
        self._held_at: np.ndarray | None = self._batch.qpos[0, self._pose].copy()

    def follow(self, command: Command | None) -> np.ndarray:
        """Take its gains, and return the targets. None stands for the robot's own controller."""
        if command is None or (self._held_at is not None and not command[1].any()):
            return self._stance
        targets, stiffness, damping = command
        self._held_at = None
        self._gain[self._actuators, 0] = self._strength * stiffness
        self._bias[self._actuators, 1] = -self._strength * stiffness
        self._bias[self._actuators, 2] = -self._strength * damping
        # Targets reach the model late and gains at once, so a slack joint's must not be far from where it is.
        return np.where(stiffness > 0, targets, self._batch.qpos[0, self._angles])

    def steady(self) -> None:
        """After each physics step."""
        if self._held_at is not None:
            self._batch.qpos[0, self._pose], self._batch.qvel[0, self._twist] = self._held_at, 0
