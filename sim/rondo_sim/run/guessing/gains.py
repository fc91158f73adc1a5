"""Gains under which a legged model stands, and a time step at which they are stable."""

import mujoco
import numpy as np

from rondo_core.robot.spec import Robot
from rondo_core.standing import standing
from rondo_sim.robots.models.servos import PD_DAMPING
from rondo_sim.run.guessing.draft import GRAVITY, figure
from rondo_sim.world.scene import actuators_of, alone

FLOORS = (0.0, 0.8, 1.0, 1.25, 1.6)
"""Least gains for the legs' pitch joints, over weight times hip height. The first on which it stands is taken."""
SECONDS, NUDGE = 5.0, 0.02
"""It must stand so long, after a push forwards or back of this share of √(gL), where L is its hips' height."""
MOST_SPRING, MOST_DAMPER = 1.5, 1.2
"""Gain × step² and damping × step, over the joint's inertia. MuJoCo integrates a servo that is at its limit of
torque explicitly, and beyond these it may chatter from one limit to the other."""
MOST_SUBSTEPS = 20


def settle_gains(robot: Robot, guessed: np.ndarray, hip_height: float) -> tuple[np.ndarray, int, bool]:
    """Gains and dampings `[2, joint]`, the substeps, and whether it stands by itself.

    `guessed` is a mask over the drive's `names`, of those whose gains are not the model's own.
    """
    assert (legs := robot.legs) and legs.gains
    model, given = alone(robot), np.array([legs.gains.stiffness, legs.gains.damping])
    dofs, freedom = [model.joint(name).dofadr[0] for name in legs.names], abs(legs.pose("freedom"))
    inertia, friction = 1 / model.dof_invweight0[dofs], model.dof_damping[dofs]
    # A guess gives way before the time step does, and least where it holds the robot up.
    least = np.where(guessed, [np.select([freedom == 1, freedom > 0], [1, 0.5], 0.15), 0.1 + 0.1 * (freedom > 0)], 1)
    trials = []
    for floor in FLOORS:
        stiffness = np.maximum(given[0], (freedom == 1) * floor * GRAVITY * model.body_mass.sum() * hip_height)
        wanted = np.array([stiffness, np.where(guessed, PD_DAMPING * stiffness, given[1])])
        for substeps in range(2, MOST_SUBSTEPS + 1):
            step = 1 / (robot.control_rate * substeps)
            most = (inertia + step * friction) * [[MOST_SPRING / step**2], [MOST_DAMPER / step]]
            if (most >= least * wanted).all():
                break
        gains, model.opt.timestep = np.vectorize(figure)(np.minimum(wanted, most)), step
        nudge = NUDGE * np.sqrt(GRAVITY * hip_height)
        trials.append((gains, substeps, all(_stands(model, robot, gains, way * nudge) for way in (1, -1))))
        if trials[-1][2]:
            return trials[-1]
    return trials[0]


def _stands(model: mujoco.MjModel, robot: Robot, gains: np.ndarray, speed: float) -> bool:
    assert (legs := robot.legs)
    data, servos = mujoco.MjData(model), actuators_of(model, legs.names)
    model.actuator_gainprm[servos, 0], model.actuator_biasprm[servos, 1:3] = gains[0], -gains.T
    data.qpos[2], data.qvel[0] = legs.height, speed
    data.qpos[[model.joint(name).qposadr[0] for name in legs.names]] = data.ctrl[servos] = legs.pose("stance")
    for _ in range(10):
        mujoco.mj_step(model, data, round(SECONDS / 10 / model.opt.timestep))
        lean = np.arccos(data.xmat[1, 8].clip(-1, 1))
        if not standing(np.cos(2 * lean), data.qpos[2] / legs.height - 0.01):  # With room to spare.
            return False
    return True
