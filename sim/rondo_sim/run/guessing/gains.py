"""Gains under which a legged model stands, and a time step at which they are stable."""

import mujoco
import numpy as np

from rondo_core.robot.spec import Robot
from rondo_core.standing import standing
from rondo_sim.robots.models.servos import PD_DAMPING
from rondo_sim.run.guessing.draft import figure
from rondo_sim.world.scene import actuators_of, alone

FLOORS = (0.0, 0.8, 1.0, 1.25, 1.6, 2.0)
"""Least gains for the legs' pitch joints, over weight times hip height. The first on which it stands is taken."""
SECONDS = 5.0
MOST_SPRING, MOST_DAMPER = 1.0, 1.2
"""Gain × step² and damping × step, over the joint's inertia. MuJoCo integrates a servo that is at its limit of
torque explicitly, and beyond these it may chatter from one limit to the other."""
MOST_SUBSTEPS = 20


def settle_gains(robot: Robot, guessed: np.ndarray, pitch: np.ndarray, scale: float) -> tuple[np.ndarray, int, bool]:
    """Gains and dampings `[2, joint]`, the substeps, and whether it stands by itself.

    The masks are over the drive's `names`. `scale` is its weight times its hips' height.
    """
    assert robot.legs and robot.legs.gains
    model, given = alone(robot), np.array([robot.legs.gains.stiffness, robot.legs.gains.damping])
    dofs = [model.joint(name).dofadr[0] for name in robot.legs.names]
    inertia = np.array([1 / model.dof_invweight0[dofs], model.dof_damping[dofs]])
    trials = []
    for floor in FLOORS if (guessed & pitch).any() else FLOORS[:1]:
        stiffness = np.where(guessed & pitch, np.maximum(given[0], floor * scale), given[0])
        damping = np.where(guessed, PD_DAMPING * stiffness, given[1])
        for substeps in range(2, MOST_SUBSTEPS + 1):
            step = 1 / (robot.control_rate * substeps)
            most = (inertia[0] + step * inertia[1]) * [[MOST_SPRING / step**2], [MOST_DAMPER / step]]
            # A guess gives way before the time step does, except where it holds the robot up.
            gains = np.where([guessed & ~pitch, guessed], np.minimum([stiffness, damping], most), [stiffness, damping])
            if (gains <= most).all() and (gains >= 0.4 * np.array([stiffness, damping])).all():
                break
        gains, model.opt.timestep = np.vectorize(figure)(gains), step
        trials.append((gains, substeps, _stands(model, robot, gains)))
        if trials[-1][2]:
            return trials[-1]
    return trials[0]


def _stands(model: mujoco.MjModel, robot: Robot, gains: np.ndarray) -> bool:
    assert (legs := robot.legs)
    data, servos = mujoco.MjData(model), actuators_of(model, legs.names)
    model.actuator_gainprm[servos, 0], model.actuator_biasprm[servos, 1:3] = gains[0], -gains.T
    data.qpos[2] = legs.height
    data.qpos[[model.joint(name).qposadr[0] for name in legs.names]] = data.ctrl[servos] = legs.pose("stance")
    for _ in range(10):
        mujoco.mj_step(model, data, round(SECONDS / 10 / model.opt.timestep))
        lean = np.arccos(data.xmat[1, 8].clip(-1, 1))
        if not standing(np.cos(2 * lean), data.qpos[2] / legs.height - 0.01):  # With room to spare.
            return False
    return True
