import numpy as np
import pytest
import torch

from rondo_core.rules import BLUE, RED
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.turnover import TurnoverSettings
from rondo_sim.players.lineup import field, steering
from rondo_sim.sensors.radio import Radio
from tests.host_traffic import as_on_a_gpu, no_host_traffic

TRAFFIC = {
    "item": lambda x, host: x[0].item(),
    "bool": lambda x, host: x.any() and 1,
    "size": lambda x, host: x.new_zeros(x.long()[1]),
    "nonzero": lambda x, host: x.nonzero(),
    "mask": lambda x, host: x[x > 1],
    "unique": lambda x, host: x.unique(),
    "repeats": lambda x, host: x.repeat_interleave(x.long()),
    "cpu": lambda x, host: x.cpu(),
    "numpy": lambda x, host: np.asarray(x),
    "from_numpy": lambda x, host: torch.from_numpy(np.ones(3)),
    "constant": lambda x, host: x.new_tensor(2),
    "list": lambda x, host: x[[0, 2]],
    "no_device": lambda x, host: torch.ones(3),
    "left_on_the_host": lambda x, host: x + host,
    "moved": lambda x, host: host.to(x.device),
    "inverse": lambda x, host: torch.linalg.inv((x + 1).diag()),
}
GAMES = {
    "wheels": ["pursuit", "bodies.blue=[turtlebot3,turtlebot3-waffle]", "game.capture_radius=0.4", "failures=0.5"],
    "planar": ["pursuit-swarm"],
    "crowd": ["pursuit-swarm", "teams=[70,60]", "failures=0.2"],
    "drones": ["pursuit-crazyflie", "failures=0.5"],
    "tracking": ["tracking"],
    "tracking crowd": ["tracking", "teams=[60,60]"],
    "navigation": ["navigation", "teams=[5,0]", "game.trips=2", "density.obstacles=0.5"],
    "pursuit by lidar": ["pursuit-lidar"],
    "hide-and-seek": ["hide-and-seek", "teams=[3,2]"],
    "soccer": ["soccer-2v2", "game.stuck_seconds=0.1"],
    "camera": ["soccer-vision", "camera.rooms=[plain]"],
    "open pitch": ["soccer-pixels", "camera.rooms=[plain]", "game.walls=false"],
    "walk": ["op3-walk"],
    "getup": ["op3-getup"],
    "terrain": ["go2-walk", "terrain.levels=1"],
    "kick": ["kick"],
    "humanoids with cameras": ["op3-soccer-vision", "camera.rooms=[plain]"],
}


@pytest.mark.parametrize("name", TRAFFIC)
def test_the_detector_names_the_line(name):
    with as_on_a_gpu():
        x, host = torch.arange(3.0, device="cpu"), 2 * torch.ones(3)
        moved = host.to(x.device)
        with no_host_traffic():
            torch.where(x > 1, moved, 0)[x.long()].repeat_interleave(2)
        with pytest.raises(AssertionError, match=f'"{name}": lambda'), no_host_traffic():
            TRAFFIC[name](x, host)


def rollout(recipe):
    """Returns a step that gives all that a trainer may ask for."""
    turnover = TurnoverSettings(fail=0.2, leave=0.5, join=1) if recipe.density else None
    env = Environment(recipe, 2, 0, Compute(), turnover)
    teams, radio = (BLUE,) if not recipe.has_arena else (BLUE, RED), Radio(env, BLUE, 0 if env.robot.legs else 1)
    players = [field("none" if env.robot.legs else "scripted", env, team) for team in (BLUE, RED)]
    kinds = zip(("random", "scripted"), (BLUE, RED), strict=True)
    advisers = [steering(kind, env, team) for kind, team in kinds if recipe.has_arena and recipe.teams[team]]
    env.max_steps = 2

    def step():
        commands, advice = ([player.act() for player in each] for each in (players, advisers))
        outcome, inbox = env.step(*commands), radio.listen()
        radio.send(commands[BLUE][..., :1].flatten(0, 1))
        senses = [(env.readings(team, inbox), env.truth(team)) for team in teams]
        frames = env.seen(0) if env.cameras else {}
        return vars(outcome), senses, frames, advice, env.task.figures(outcome.ended), vars(env.task.scatter(2))

    return step


@pytest.mark.parametrize("game", GAMES)
@torch.inference_mode()
def test_a_step_stays_on_the_device_and_does_there_what_it_does_on_the_host(game):
    recipe = load_recipe(GAMES[game][0], GAMES[game][1:])
    step = rollout(recipe)
    expected = [step() for _ in range(3)]
    with as_on_a_gpu():
        step = rollout(recipe)
        with no_host_traffic():  # The first step draws layouts, and the third begins an episode.
            steps = [step() for _ in range(3)]
    torch.testing.assert_close(steps, expected, atol=2e-3, rtol=1e-3)
