"""Bodies and motors that differ from robot to robot and from world to world."""

import numpy as np

from rondo_sim.config.imperfections import Randomisation
from rondo_sim.config.world import WorldConfig
from rondo_sim.robots.models.drivable import chassis_of
from rondo_sim.robots.plant import Fields, set_plant
from rondo_sim.world.objects import SKIN, ball_friction, ball_inertia, springiness
from rondo_sim.world.scene import SceneModel

DRAWN = ("mass", "friction", "motor_strength", "command_delay")
"""What every robot draws. A teacher is told these draws."""
BOX_SPREAD = 0.1
"""A box's mass and friction are each up to this share off."""


def draw_fields(
    scene: SceneModel, scenario: WorldConfig, worlds: int, rng: np.random.Generator
) -> tuple[Fields, np.ndarray]:
    """Per-world model fields, and the draws behind them: `[world, body, 4]`, each from -1 (low) to 1 (high)."""
    model, settings = scene.model, scenario.randomisation
    if scenario.dynamics and (rolling := scenario.dynamics.ranges.ball_rolling):
        settings = settings.model_copy(update={"ball_rolling": rolling})
    ranges = [[known.get(name, getattr(settings, name)) for name in DRAWN] for known in scenario.known_ranges()]
    low, high = np.moveaxis(np.array(ranges), -1, 0)
    draws = rng.random((worlds, len(scene.names), 4))
    # The extra row of ones is for the arena's bodies, whose robot is -1.
    values = np.pad(low + draws * (high - low), ((0, 0), (0, 1), (0, 0)), constant_values=1)
    actuator_robot = scene.actuator_robot
    mass = values[:, scene.body_robot, 0]
    friction = values[:, scene.body_robot[model.geom_bodyid], 1, None]
    strength = values[:, actuator_robot, 2, None]
    fields = {
        "body_mass": model.body_mass * mass,
        "body_inertia": model.body_inertia * mass[..., None],
        "geom_friction": model.geom_friction * friction,
        "actuator_gainprm": model.actuator_gainprm * strength,
        "actuator_biasprm": model.actuator_biasprm * strength,
        "actuator_forcerange": model.actuator_forcerange * strength,
        "actuator_delay": values[:, actuator_robot, 3],
    }
    draws = (2 * draws - 1) * (high > low)
    for name in scene.objects:
        own = (
            _draw_ball(scene, name, settings, fields, rng)
            if name in scene.balls
            else _draw_box(scene, name, fields, rng)
        )
        draws = np.concatenate([draws, own[:, None]], 1)
    return fields, draws


def draw_plants(scene: SceneModel, scenario: WorldConfig, fields: Fields, rng: np.random.Generator) -> list[Fields]:
    """Add to `fields` what only a dynamics file varies. Returns each robot's values, `[world]`."""
    worlds, drawn = len(fields["body_mass"]), []
    for index, (robot, known) in enumerate(zip(scene.robots, scenario.known_ranges(), strict=True)):
        drawn.append({name: rng.uniform(*known[name], worlds) for name in chassis_of(robot).fitted if name in known})
        set_plant(fields, scene.model, robot, scene.joint_actuators[index, : len(robot.drive.names)], drawn[-1])
    return drawn


def _draw_box(scene: SceneModel, name: str, fields: Fields, rng: np.random.Generator) -> np.ndarray:
    draws = rng.uniform(-1, 1, (len(fields["body_mass"]), 4)) * [1, 1, 0, 0]
    mass, friction, _, _ = (1 + BOX_SPREAD * draws).T
    body, geom = scene.model.body(name).id, scene.model.geom(name).id
    fields["body_mass"][:, body] *= mass
    fields["body_inertia"][:, body] *= mass[:, None]
    fields["geom_friction"][:, geom] *= friction[:, None]
    return draws


def _draw_ball(
    scene: SceneModel, name: str, settings: Randomisation, fields: Fields, rng: np.random.Generator
) -> np.ndarray:
    """Write a ball into `fields`. The model holds the largest."""
    model, worlds = scene.model, len(fields["body_mass"])
    body, geom = model.body(name).id, model.geom(name).id
    low, high = np.transpose([settings.ball_size, settings.ball_mass, settings.ball_friction, settings.ball_rolling])
    draws = rng.random((worlds, 4))
    size, mass, sliding, rolling = (low + draws * (high - low)).T
    radius = model.geom_size[geom, 0] * size / high[0]
    fields.setdefault("geom_size", np.repeat(model.geom_size[None], worlds, 0))
    fields["geom_size"][:, geom, 0] = radius
    fields["body_mass"][:, body], fields["body_inertia"][:, body] = mass, ball_inertia(mass, radius)[:, None]
    fields["geom_friction"][:, geom] = ball_friction(sliding, rolling, radius)
    if settings.ball_bounce[1]:
        skin = model.geom(SKIN.format(name)).id
        fields["geom_size"][:, skin, 0] = radius
        fields.setdefault("geom_solref", np.repeat(model.geom_solref[None], worlds, 0))
        fields["geom_solref"][:, skin] = springiness(rng.uniform(*settings.ball_bounce, worlds))
    return (2 * draws - 1) * (high > low)
