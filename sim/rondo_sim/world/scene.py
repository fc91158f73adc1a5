"""One MuJoCo model of an arena, and where each robot and object lies in its arrays."""

from collections.abc import Iterable
from dataclasses import dataclass

import mujoco
import numpy as np

from rondo_core.arena import Arena
from rondo_core.robot.spec import Robot
from rondo_core.rules import BALL
from rondo_sim.robots.contacts import FLOOR, STANDING
from rondo_sim.robots.model_file import UNDRAWN
from rondo_sim.robots.models.drivable import simulated
from rondo_sim.world.objects import add_ball

OBSTACLE_COLOUR = [0.2, 0.65, 0.25, 1]
JERSEY = "jersey"
"""The geom of a robot that takes its team's colour."""
JERSEY_COLOURS = [0.1, 0.25, 0.9, 1], [0.9, 0.1, 0.35, 1]


@dataclass(frozen=True)
class SceneModel:
    """Robots are attached one after another, so each owns a consecutive share of every per-joint array.

    The objects' free joints follow theirs.
    """

    spec: mujoco.MjSpec
    model: mujoco.MjModel
    robots: list[Robot]
    names: list[str]
    """The robots'."""
    objects: list[str]
    """The names of the other bodies that move, such as a ball."""
    joint_dofs: np.ndarray
    """`[robot, joint]`: where its drive's joints are in qvel. A robot with fewer than the others repeats them."""
    joint_actuators: np.ndarray
    """The same, in ctrl; a drone's are its motors."""
    body_robot: np.ndarray
    """For each body, the index of the robot that it is part of; -1 for the arena's and the objects."""

    @property
    def actuator_robot(self) -> np.ndarray:
        """For each actuator, the index of its robot."""
        index = {name: number for number, name in enumerate(self.names)}
        return np.array([index[actuator.target.partition("/")[0]] for actuator in self.spec.actuators], int)

    @property
    def bodies(self) -> list[str]:
        """The names of all that moves."""
        return self.names + self.objects

    @property
    def balls(self) -> list[str]:
        """The objects that roll."""
        return [name for name in self.objects if self.model.geom(name).type[0] == mujoco.mjtGeom.mjGEOM_SPHERE]

    def columns(self, name: str) -> tuple[slice, slice]:
        """Where an object is in qpos, and in qvel."""
        joint = self.model.joint(name)
        pose, twist = int(joint.qposadr[0]), int(joint.dofadr[0])
        return slice(pose, pose + 7), slice(twist, twist + 6)


def alone(robot: Robot) -> mujoco.MjModel:
    """One robot on a floor, with its own names and no delay."""
    return with_floor(simulated(robot), robot, Arena()).compile()


def actuators_of(model: mujoco.MjModel, joints: Iterable[str]) -> np.ndarray:
    """Where the named joints are in ctrl."""
    return np.array([model.actuator_trnid[:, 0].tolist().index(model.joint(name).id) for name in joints])


def ball_alone(robot: Robot, radius: float) -> mujoco.MjModel:
    """A ball on a floor, stepped as it is beside that robot."""
    spec = with_floor(mujoco.MjSpec(), robot, Arena())
    add_ball(spec, BALL, radius, bounces=False)
    return spec.compile()


def with_floor(spec: mujoco.MjSpec, robot: Robot, arena: Arena) -> mujoco.MjSpec:
    spec.option.timestep = robot.timestep
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.tolerance = 1e-4
    size = [side / 2 for side in arena.size]
    spec.worldbody.add_geom(name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[*size, 1], **FLOOR)
    return spec


def add_walls(spec: mujoco.MjSpec, arena: Arena) -> None:
    plane, half = mujoco.mjtGeom.mjGEOM_PLANE, np.array([*arena.size, 0]) / 2
    for outwards in np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]]):
        # Half-spaces, which no robot can tunnel through.
        spec.worldbody.add_geom(
            type=plane, size=[1, 1, 1], pos=outwards * half, zaxis=-outwards, group=UNDRAWN, **STANDING
        )


def add_obstacles(spec: mujoco.MjSpec, arena: Arena, obstacle_height: float) -> None:
    size = [arena.obstacle_radius, obstacle_height / 2, 0]
    for name in arena.obstacle_names:
        body = spec.worldbody.add_body(name=name, mocap=True)
        kind = mujoco.mjtGeom.mjGEOM_CYLINDER
        body.add_geom(type=kind, size=size, pos=[0, 0, size[1]], rgba=OBSTACLE_COLOUR, **STANDING)
