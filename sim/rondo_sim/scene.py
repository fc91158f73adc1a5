"""One MuJoCo model, composed from a robot and an arena, and where each robot lies in its arrays."""

from collections.abc import Iterable
from dataclasses import dataclass

import mujoco
import numpy as np

from rondo_core.arena import Arena
from rondo_core.rules import BALL, BLUE, RED, robot_names
from rondo_sim.chassis.planar import add_planar, streamline
from rondo_sim.contacts import FLOOR, STANDING
from rondo_sim.models.drivable import simulated
from rondo_sim.models.files import UNDRAWN
from rondo_sim.pitch import add_ball, add_pitch
from rondo_sim.robot import Robot, load_robot
from rondo_sim.scenario import Scenario

OBSTACLE_HEIGHT = 0.3
OBSTACLE_COLOUR = [0.2, 0.65, 0.25, 1]
CROWD = 64
"""With more robots than this, MuJoCo's own guess at its working memory runs to gigabytes."""
JERSEY = "jersey"
"""The geom of a robot that takes its team's colour."""
JERSEY_COLOURS = [0.1, 0.25, 0.9, 1], [0.9, 0.1, 0.35, 1]


@dataclass(frozen=True)
class Scene:
    """Robots are attached one after another, so each owns a consecutive share of every per-joint array.

    A ball's free joint follows theirs.
    """

    spec: mujoco.MjSpec
    model: mujoco.MjModel
    robots: list[Robot]
    names: list[str]
    """The robots'."""
    balls: int
    """0 or 1."""
    joint_dofs: np.ndarray
    """`[robot, joint]`: where its drive's joints are in qvel. A robot with fewer than the others repeats them."""
    joint_actuators: np.ndarray
    """The same, in ctrl; a drone's are its motors."""
    body_robot: np.ndarray
    """For each body, the index of the robot that it is part of; -1 for the arena's and the ball."""

    @property
    def actuator_robot(self) -> np.ndarray:
        """For each actuator, the index of its robot."""
        owners = self.model.site_bodyid if self.robots[0].flight else self.model.jnt_bodyid
        return self.body_robot[owners[self.model.actuator_trnid[:, 0]]]

    @property
    def bodies(self) -> list[str]:
        """The names of all that moves."""
        return self.names + self.balls * [BALL]


def specify(scenario: Scenario) -> mujoco.MjSpec:
    robot, robots = load_robot(scenario.robot), scenario.robots(BLUE) + scenario.robots(RED)
    spec = _with_floor(mujoco.MjSpec(), robot, scenario.arena)
    if not scenario.solo:
        _add_arena(spec, scenario.arena, robot.flight.height * 2.5 if robot.flight else OBSTACLE_HEIGHT)
    if len(robots) > CROWD:
        spec.memory = working_memory(scenario)
    if robot.planar:
        spec.option.gravity = [0, 0, 0]
        for name, each in zip(robot_names(scenario.teams), robots, strict=True):
            add_planar(spec, name, each, scenario.randomisation.command_delay[1])
        return spec

    templates = {kind: simulated(kind) for kind in set(robots)}
    known = [ranges.get("command_delay") for ranges in scenario.known_ranges()]
    longest = max(ends[1] for ends in filter(None, [scenario.randomisation.command_delay, *known]))
    delay_samples = int(longest / robot.timestep) + 2
    for index, name in enumerate(robot_names(scenario.teams)):
        body = templates[robots[index]].copy()
        body.option = spec.option
        if jersey := body.geom(JERSEY):
            jersey.rgba = JERSEY_COLOURS[index >= scenario.teams[0]]
        for actuator in () if robot.flight else body.actuators:  # A drone's commands are late, and not its motors.
            if index >= scenario.teams[0]:
                actuator.ctrlrange *= scenario.opponent_speed
            actuator.nsample, actuator.delay = delay_samples, longest
            if known[index]:  # Or a delay that was measured would be rounded up to a whole physics step.
                actuator.interp = 1
        spec.attach(body, prefix=f"{name}/", frame=spec.worldbody.add_frame())
    if pitch := scenario.pitch:
        add_pitch(spec, pitch)
        settings = scenario.randomisation
        add_ball(spec, pitch.rules.ball_radius * settings.ball_size[1], bounces=settings.ball_bounce[1] > 0)
    return spec


def working_memory(scenario: Scenario) -> int:
    """The bytes that MuJoCo needs to step one world. Its broad phase sets aside room for every pair of bodies."""
    robots, planar = sum(scenario.teams), load_robot(scenario.robot).planar
    bodies = robots * (1 if planar else 3) + scenario.arena.obstacles
    return 10_000_000 + robots * (10_000 if planar else 400_000) + 3 * bodies**2


def alone(robot: Robot) -> mujoco.MjModel:
    """One robot on a floor, with its own names and no delay."""
    return _with_floor(simulated(robot), robot, Arena()).compile()


def actuators_of(model: mujoco.MjModel, joints: Iterable[str]) -> np.ndarray:
    """Where the named joints are in ctrl."""
    return np.array([model.actuator_trnid[:, 0].tolist().index(model.joint(name).id) for name in joints])


def ball_alone(robot: Robot, radius: float) -> mujoco.MjModel:
    """A ball on a floor, stepped as it is beside that robot."""
    spec = _with_floor(mujoco.MjSpec(), robot, Arena())
    add_ball(spec, radius, bounces=False)
    return spec.compile()


def compose(scenario: Scenario, streamlined: bool = False) -> Scene:
    """Only planar bodies can be `streamlined`."""
    spec = specify(scenario)
    if streamlined:
        streamline(spec)
    model, names = spec.compile(), robot_names(scenario.teams)
    robots, actuators = scenario.robots(BLUE) + scenario.robots(RED), np.zeros(model.njnt, int)
    if robots[0].planar or robots[0].flight:
        dofs, actuators = np.zeros((len(names), 0), int), np.arange(model.nu).reshape(len(names), -1)
    else:
        pairs = zip(names, robots, strict=True)
        own = [[model.joint(f"{name}/{each}").id for each in robot.drive.names] for name, robot in pairs]
        joints = np.array([np.resize(each, max(map(len, own))) for each in own])
        actuators[model.actuator_trnid[:, 0]] = np.arange(model.nu)
        dofs, actuators = model.jnt_dofadr[joints], actuators[joints]
    roots = np.flatnonzero((model.body_parentid == 0) & (model.body_jntnum > 0))
    owners = np.searchsorted(roots, model.body_rootid, side="right") - 1
    return Scene(
        spec=spec,
        model=model,
        robots=robots,
        names=names,
        balls=len(roots) - len(names),
        joint_dofs=dofs,
        joint_actuators=actuators,
        body_robot=np.where(owners < len(names), owners, -1),
    )


def _with_floor(spec: mujoco.MjSpec, robot: Robot, arena: Arena) -> mujoco.MjSpec:
    spec.option.timestep = robot.timestep
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.tolerance = 1e-4
    size = [side / 2 for side in arena.size]
    spec.worldbody.add_geom(name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[*size, 1], **FLOOR)
    return spec


def _add_arena(spec: mujoco.MjSpec, arena: Arena, obstacle_height: float) -> None:
    plane, half = mujoco.mjtGeom.mjGEOM_PLANE, np.array([*arena.size, 0]) / 2
    for outwards in np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]]):
        # Half-spaces, which no robot can tunnel through.
        spec.worldbody.add_geom(
            type=plane, size=[1, 1, 1], pos=outwards * half, zaxis=-outwards, group=UNDRAWN, **STANDING
        )
    size = [arena.obstacle_radius, obstacle_height / 2, 0]
    for name in arena.obstacle_names:
        body = spec.worldbody.add_body(name=name, mocap=True)
        kind = mujoco.mjtGeom.mjGEOM_CYLINDER
        body.add_geom(type=kind, size=size, pos=[0, 0, size[1]], rgba=OBSTACLE_COLOUR, **STANDING)
