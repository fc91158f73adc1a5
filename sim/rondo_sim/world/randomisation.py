"""Bodies and motors that differ from robot to robot and from world to world."""

import numpy as np

from rondo_core.robot.differential import DifferentialDrive
from rondo_sim.config.dynamics import OF_LEGS, OF_ROTORS, OF_WHEELS
from rondo_sim.config.imperfections import Randomisation
from rondo_sim.config.world import WorldConfig
from rondo_sim.robots.flight_controller import TUNING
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


def draw_plants(scene: SceneModel, scenario: WorldConfig, fields: Fields, rng: np.random.Generator) -> np.ndarray:
    """Add to `fields` what only a dynamics file varies. Returns the dead bands, `[world, robot, 1]` in rad/s."""
    worlds = len(fields["body_mass"])
    bands = np.zeros((worlds, len(scene.names), 1))
    for index, (robot, known) in enumerate(zip(scene.robots, scenario.known_ranges(), strict=True)):
        values = {name: rng.uniform(*known[name], worlds) for name in (*OF_WHEELS, *OF_LEGS) if name in known}
        set_plant(fields, scene.model, robot, scene.joint_actuators[index, : len(robot.drive.names)], values)
        if isinstance(robot.drive, DifferentialDrive) and "dead_band" in values:
            bands[:, index, 0] = values["dead_band"] / robot.drive.wheel_radius
    return bands


def draw_rotors(
    scene: SceneModel, scenario: WorldConfig, fields: Fields, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """What `Flying` needs to know of each drone, `[world, robot]`. The delay is taken out of `fields`."""
    model, motors = scene.model, scene.joint_actuators[:, 0]
    bodies = [scene.body_robot.tolist().index(robot) for robot in range(len(scene.names))]
    hover = fields["body_mass"][:, bodies] / model.body_mass[bodies] / fields["actuator_gainprm"][:, motors, 0]
    values = {name: np.full(hover.shape, TUNING.get(name, 0.0)) for name in OF_ROTORS}
    for robot, known in enumerate(scenario.known_ranges()):
        for name in filter(known.__contains__, OF_ROTORS):
            values[name][:, robot] = rng.uniform(*known[name], len(hover))
    return values | {"hover": hover, "command_delay": fields.pop("actuator_delay")[:, motors]}


def draw_legs(
    scene: SceneModel, settings: Randomisation, fields: Fields, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Add payloads to `fields`. Returns them, `[world, robot, 1]`, and the joints' offsets `[world, robot, joint]`."""
    shape = len(fields["body_mass"]), len(scene.names)
    trunks = [scene.body_robot.tolist().index(robot) for robot in range(shape[1])]
    payloads = rng.uniform(0, settings.payload, shape)
    growth = 1 + payloads / fields["body_mass"][:, trunks]
    fields["body_mass"][:, trunks] *= growth
    fields["body_inertia"][:, trunks] *= growth[..., None]
    return payloads[..., None], rng.uniform(-1, 1, (*shape, scene.joint_dofs.shape[1])) * settings.joint_offset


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
