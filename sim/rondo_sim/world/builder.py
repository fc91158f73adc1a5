"""From a recipe to its model: the floor, the arena, the robots, and what the task adds."""

import mujoco
import numpy as np

from rondo_core.rules import robot_names
from rondo_sim.common.custom_code import named_code
from rondo_sim.config.world import WorldConfig
from rondo_sim.robots.loading import load_robot
from rondo_sim.world.embodiments.embodiment import Embodiment
from rondo_sim.world.embodiments.flying import Flying
from rondo_sim.world.embodiments.legged import Legged
from rondo_sim.world.embodiments.omni import OmniWheeled
from rondo_sim.world.embodiments.planar import Planar
from rondo_sim.world.embodiments.vehicle import Vehicle
from rondo_sim.world.embodiments.wheeled import Wheeled
from rondo_sim.world.floor_plans import add_inner_walls
from rondo_sim.world.ground import add_terrain
from rondo_sim.world.objects import add_object
from rondo_sim.world.scene import SceneModel, add_obstacles, add_walls, with_floor

EMBODIMENTS: dict[str, type[Embodiment]] = {
    "planar": Planar,
    "legged": Legged,
    "flying": Flying,
    "omni": OmniWheeled,
    "wheeled": Wheeled,
    "vehicle": Vehicle,
}
"""By `Robot.embodiment`. Where a recipe's robots differ, the first of theirs serves them all."""
CROWD = 64
"""With more robots than this, MuJoCo's own guess at its working memory runs to gigabytes."""


def usual_embodiment(config: WorldConfig) -> type[Embodiment]:
    """It needs none of a lab's code."""
    kinds = {robot.embodiment for team in (0, 1) for robot in config.kit(team)}
    return next(embodiment for name, embodiment in EMBODIMENTS.items() if name in kinds)


def embodiment_of(config: WorldConfig) -> type[Embodiment]:
    usual = usual_embodiment(config)
    return named_code(config.robot.embodiment, "robot.embodiment", usual) if config.robot.embodiment else usual


def specify(config: WorldConfig) -> mujoco.MjSpec:
    robot, embodiment = load_robot(config.robot), embodiment_of(config)
    spec = with_floor(mujoco.MjSpec(), robot, config.arena)
    if config.has_arena and config.area.walled:
        add_walls(spec, config.arena)
    if config.has_arena:
        add_obstacles(spec, config.arena, embodiment.obstacle_height(robot))
        add_inner_walls(spec, config.arena.walls)
    if config.terrain:
        add_terrain(spec, config.terrain)
    if sum(config.teams) > CROWD:
        spec.memory = working_memory(config)
    embodiment.attach(spec, config)
    config.build(spec)
    for movable in config.area.movables:
        add_object(spec, movable, config.randomisation)
    return spec


def working_memory(config: WorldConfig) -> int:
    """The bytes that MuJoCo needs to step one world. Its broad phase sets aside room for every pair of bodies."""
    robots, embodiment = sum(config.teams), embodiment_of(config)
    bodies = robots * embodiment.bodies_each + config.arena.obstacles
    return 10_000_000 + robots * embodiment.bytes_each + 3 * bodies**2


def compose(config: WorldConfig, streamlined: bool = False) -> SceneModel:
    spec = specify(config)
    if streamlined:
        embodiment_of(config).streamline(spec)
    with config.blamed():
        model = spec.compile()
    names, robots = robot_names(config.teams), config.everyone
    joints = np.array([[model.joint(f"{name}/{each}").id for each in own] for name, own in _drive_joints(config)], int)
    if joints.size:
        actuators = np.zeros(model.njnt, int)
        actuators[model.actuator_trnid[:, 0]] = np.arange(model.nu)
        actuators = actuators[joints]
    else:
        actuators = np.arange(model.nu).reshape(len(names), -1)
    roots = np.flatnonzero((model.body_parentid == 0) & (model.body_jntnum > 0))
    owners = np.searchsorted(roots, model.body_rootid, side="right") - 1
    return SceneModel(
        spec=spec,
        model=model,
        robots=robots,
        names=names,
        objects=[model.body(root).name for root in roots[len(names) :]],
        joint_dofs=model.jnt_dofadr[joints],
        joint_actuators=actuators,
        body_robot=np.where(owners < len(names), owners, -1),
    )


def _drive_joints(config: WorldConfig) -> list[tuple[str, list[str]]]:
    """Each robot's name and the joints that it drives, which are repeated until all have as many."""
    joints = [*map(embodiment_of(config).joints, config.everyone)]
    most = max(map(len, joints))
    return [(name, np.resize(own, most).tolist()) for name, own in zip(robot_names(config.teams), joints, strict=True)]
