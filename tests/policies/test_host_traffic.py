"""A whole rollout step never makes a GPU and the host wait for each other."""

from pathlib import Path

import pytest
import torch

from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.training.trainer import Trainer
from rondo_sim.backends import Compute
from rondo_sim.env.environment import LAYOUT_STEPS
from tests.host_traffic import as_on_a_gpu, no_host_traffic

CASES = {
    "pursuit-league": [],
    "pursuit-swarm": ["training.network.message=2"],
    "pursuit-crazyflie": [],
    "tracking": [],
    "soccer-2v2": ["training.roles=[striker,keeper]"],
    "soccer-vision": ["camera.rooms=[plain]"],
    "op3-walk": [],
    "op3-soccer-vision": ["camera.rooms=[plain]"],
}


@pytest.mark.parametrize(("name", "settings"), CASES.items(), ids=CASES)
@torch.inference_mode()
def test_a_rollout_step_stays_on_the_device(name, settings):
    recipe = load_recipe(name, ["training.worlds=8", "training.steps=8", "training.warm_start=null", *settings])
    with as_on_a_gpu():
        runner = Trainer(recipe, recipe.training, 0, Compute(), Path("unused")).runners[0]
        runner.begin_rollout(0.1)
        for _ in range(4):  # A humanoid looks at every fourth step.
            runner.step()
        runner.env.env._ticks = LAYOUT_STEPS  # So that new starts are drawn too.
        with no_host_traffic():
            for _ in range(4 if "op3" in name else 2):
                runner.step()
