"""A small run for every kind of policy."""

from pathlib import Path

from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.training.trainer import Trainer
from rondo_sim.backends import Compute

EXAMPLES = Path(__file__).parents[2] / "examples"
COVERAGE, PUSH_BOX = str(EXAMPLES / "coverage.yaml"), f"{EXAMPLES}/push_box.py:PushBox"
KINDS = {
    "pursuit": ["pursuit"],
    "evader": ["pursuit-evader"],
    "unlike bodies": ["pursuit", "bodies.blue=[turtlebot3, turtlebot3-waffle]", "game.capture_radius=0.4"],
    "roles": ["soccer-2v2", "training.roles=[striker, keeper]"],
    "swarm with messages": ["pursuit-swarm", "training.network.message=2"],
    "drones": ["pursuit-crazyflie"],
    "tracking": ["tracking"],
    "navigation": ["navigation", "teams=[4,0]"],
    "pursuit by lidar": ["pursuit-lidar", "training.warm_start=null", "training.network.message=2"],
    "hide-and-seek": ["hide-and-seek"],
    "own game": [COVERAGE],
    "own game by shirt": [f"{EXAMPLES}/material_transport.py:MaterialTransport"],
    "own game with a camera": [PUSH_BOX, "camera.rooms=[plain]"],
    "own game on legs": [PUSH_BOX, "robot.name=op3"],
    "lidar": ["pursuit", "sensors.lidar.sectors=16"],
    "camera": ["soccer-vision", "camera.rooms=[plain]"],
    "multi-tracker": ["pursuit-vision", "camera.rooms=[plain]"],
    "pixels": ["soccer-pixels", "camera.rooms=[plain]"],
    "pixels on legs": ["op3-soccer-pixels", "camera.rooms=[plain]"],
    "own game from pixels": [PUSH_BOX, "camera.rooms=[plain]", "training.sight.kind=pixels"],
    "walk": ["op3-walk"],
    "getup": ["op3-getup"],
    "walk on terrain": ["go2-walk", "terrain.levels=1"],
    "kick": ["kick", "robot.name=t1"],
    "soccer on legs": ["op3-soccer"],
    "team on legs": ["op3-soccer", "teams=[2,2]", "training.barrier.on_legs=true", "training.barrier.margin=0.1"],
    "head camera": ["op3-soccer-vision", "camera.rooms=[plain]"],
}


def small_run(kind, *assignments):
    name, *own = KINDS[kind]
    recipe = load_recipe(name, [*own, "training.worlds=8", "training.steps=8", "training.minibatches=2", *assignments])
    return Trainer(recipe, recipe.training, 0, Compute(), Path("unused"))
