"""Gains under which a legged model stands, and a time step at which they are stable."""

from dataclasses import dataclass, replace

import mujoco
import numpy as np

from rondo_core.robot.spec import Robot
from rondo_core.standing import standing
from rondo_sim.robots.models.limbs import lowest
from rondo_sim.robots.models.servos import PD_DAMPING
from rondo_sim.run.guessing.draft import GRAVITY, figure, reach, rounded
from rondo_sim.world.scene import actuators_of, alone

FLOORS = (0.0, 0.8, 1.0, 1.25, 1.6)
"""Least gains for the legs' pitch joints, over weight times hip height. The first on which it stands is taken."""
SECONDS, NUDGE = 5.0, 0.01
"""It must stand so long, after a push forwards or back of this share of √(gL), where L is its hips' height."""
MOST_SPRING, MOST_DAMPER = 1.5, 1.2
"""Gain × step² and damping × step, over the joint's inertia. MuJoCo integrates a servo that is at its limit of
torque explicitly, and beyond these it may chatter from one limit to the other."""
MOST_SUBSTEPS = 20


@dataclass(frozen=True)
class Tuning:
    """Arrays are over the drive's `names`."""

    stance: np.ndarray
    gains: np.ndarray
    """`[2, joint]`: stiffness and damping."""
    substeps: int
    height: float
    radius: float
    stands: bool = False


def tune(robot: Robot, stances: np.ndarray, guessed: np.ndarray, hip_height: float) -> Tuning:
    """The softest gains under which it stands in one of `stances`, or else its own.

    `guessed` is a mask of the joints whose gains are not the model's.
    """
    model, nudge = alone(robot), NUDGE * np.sqrt(GRAVITY * hip_height)
    sizes, trials = [_size(model, robot, stance) for stance in stances], []
    for floor in FLOORS:
        gains, substeps = _stable(model, robot, guessed, floor * GRAVITY * model.body_mass.sum() * hip_height)
        for stance, size in zip(stances, sizes, strict=True):
            trials.append(trial := Tuning(stance, gains, substeps, *size))
            if all(_stands(model, robot, trial, way * nudge) for way in (1, -1)):
                return replace(trial, stands=True)
    return trials[0]


def _stable(model: mujoco.MjModel, robot: Robot, guessed: np.ndarray, floor: float) -> tuple[np.ndarray, int]:
    """Gains, of at least `floor` at the legs' pitch joints, and the substeps that they need."""
    legs = robot.legs
    assert legs and legs.gains
    dofs, freedom = [model.joint(name).dofadr[0] for name in legs.names], abs(legs.pose("freedom"))
    inertia, friction = 1 / model.dof_invweight0[dofs], model.dof_damping[dofs]
    stiffness = np.maximum(legs.gains.stiffness, floor * (freedom == 1))
    wanted = np.array([stiffness, np.where(guessed, PD_DAMPING * stiffness, legs.gains.damping)])
    # A guess gives way before the time step does, and least where it holds the robot up.
    shares = [np.select([freedom == 1, freedom > 0], [1, 0.5], 0.15), np.where(freedom > 0, 0.2, 0.1)]
    for substeps in range(2, MOST_SUBSTEPS + 1):
        step = 1 / (robot.control_rate * substeps)
        most = (inertia + step * friction) * [[MOST_SPRING / step**2], [MOST_DAMPER / step]]
        if (most >= np.where(guessed, shares, 1) * wanted).all():
            break
    return np.vectorize(figure)(np.minimum(wanted, most)), substeps


def _posed(model: mujoco.MjModel, robot: Robot, stance: np.ndarray, height: float) -> mujoco.MjData:
    data = mujoco.MjData(model)
    data.qpos[:7] = 0, 0, height, 1, 0, 0, 0
    data.qpos[[model.joint(name).qposadr[0] for name in robot.drive.names]] = stance
    mujoco.mj_kinematics(model, data)
    return data


def _size(model: mujoco.MjModel, robot: Robot, stance: np.ndarray) -> tuple[float, float]:
    """Its height and its radius."""
    data = _posed(model, robot, stance, 0.0)
    return rounded(-lowest(model, data, np.arange(model.nbody) > 0)), reach(data)


def _stands(model: mujoco.MjModel, robot: Robot, trial: Tuning, speed: float) -> bool:
    data, servos = _posed(model, robot, trial.stance, trial.height), actuators_of(model, robot.drive.names)
    model.actuator_gainprm[servos, 0], model.actuator_biasprm[servos, 1:3] = trial.gains[0], -trial.gains.T
    model.opt.timestep = 1 / (robot.control_rate * trial.substeps)
    data.qvel[0], data.ctrl[servos] = speed, trial.stance
    for _ in range(10):
        mujoco.mj_step(model, data, round(SECONDS / 10 / model.opt.timestep))
        lean = np.arccos(data.xmat[1, 8].clip(-1, 1))
        if not standing(np.cos(2 * lean), data.qpos[2] / trial.height - 0.01):  # With room to spare.
            return False
    return True
