"""The `varied` player."""

import torch

from rondo_core.rules import BLUE, RED
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.players.lineup import field
from rondo_sim.tasks.style import USUAL_SHARE, Style, Trait


def test_a_style_holds_for_an_episode_and_keeps_to_its_ranges():
    env = Environment(load_recipe("pursuit"), 2000, 0, Compute("planar"))
    style = Style(env, varied=True)
    values = style.values(Trait(5.0, 0.0, 1.0), Trait(9.0, 2.0, 3.0, chance=0.5))
    style.renew()
    drawn, first = values < 4, values.clone()
    assert torch.allclose(drawn.float().mean(0), (1 - USUAL_SHARE) * torch.tensor([1, 0.5]), atol=0.03)
    assert values[drawn[:, 0], 0].max() <= 1 and values[drawn[:, 1], 1].min() >= 2
    env.fresh = torch.arange(2000) < 1000
    style.renew()
    assert torch.equal(values[1000:], first[1000:]) and (values[:1000] != first[:1000]).any(1).float().mean() > 0.8


def test_some_varied_footballers_keep_their_goal_where_the_scripted_one_goes_for_the_ball():
    near_the_goal = {}
    for kind in ("scripted", "varied"):
        env = Environment(load_recipe("soccer-1v1", ["game.stuck_seconds=99"]), 60, 0, Compute("planar"))
        players, scored = [field("none", env, BLUE), field(kind, env, RED)], ~env.fresh
        for _ in range(90):
            scored |= env.step(*(player.act() for player in players)).ended
        near_the_goal[kind] = float(((env.state.position[:, RED].real > 0.65) & ~scored).float().mean())
    assert near_the_goal["scripted"] < 0.04 and 0.1 < near_the_goal["varied"] < 0.5
