"""The simulator's kernels, against the numpy code that a robot runs."""

import numpy as np
import pytest
import torch

from rondo_core.rules import BLUE, RED
from rondo_core.surroundings import Inbox, Viewpoint, lined_up, overheard, surroundings
from rondo_core.tracking import Tracks
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.players.lineup import field

GAMES = {
    "pursuit": ("pursuit", ["senses.range=1.5", "senses.timeout=0.1", "sensors.dropout=0.3"]),
    "crowd": ("pursuit-swarm", ["teams=[70,40]", "senses.range=3", "density={area: 1, obstacles: 1}"]),
    "soccer": ("soccer-2v2", ["senses.timeout=0.1", "sensors.dropout=0.3"]),
    "objects": ("examples/keep_away.py:KeepAway", []),
    "by shirt": ("examples/foraging.py:Foraging", ["senses.timeout=0.1", "sensors.dropout=0.3"]),
    "short sight": ("hide-and-seek", ["teams=[6,4]", "game.sight=2", "game.witnesses=6"]),
}


def played(name, settings, steps):
    env = Environment(load_recipe(name, settings), 3, 0, Compute("planar"))
    players = [field("random", env, team) for team in (BLUE, RED)]
    for _ in range(steps):
        env.step(*(player.act() for player in players))
        yield env


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("side", [BLUE, RED])
def test_training_and_robots_sense_the_same(game, side):
    *_, env = played(*GAMES[game], steps=6)
    tracks, bodies, senses = env.motion_capture.tracks(True), env.state.position.shape[1], env.scenario.senses
    inbox = Inbox(torch.rand(3, bodies, 2), torch.rand(3, bodies) < 0.7, tracks.position + 0.1, 1j * tracks.heading)
    present = (env.with_objects(env.alive, True) & (tracks.stamp >= -senses.timeout)).numpy()
    sensed, team, others = env.readings(side, inbox), *(np.arange(bodies)[env.teams[each]] for each in (side, 1 - side))
    for world in np.arange(3)[:, None]:
        own = Tracks(*(each.numpy()[world] for each in vars(tracks).values()))
        heard = Inbox(*(each.numpy()[world] for each in vars(inbox).values()))
        area = env.scenario.game.area(env.simulation.floor_plans.arena(world[0]))
        for shirt, robot in enumerate(team):
            viewpoint = Viewpoint(robot, team, others, side)
            onboard = surroundings(own, present[world], env.state.obstacles.numpy()[world], viewpoint, area, senses)
            assert onboard.keys() == {signal.name for signal in area.signals(side)}
            onboard |= overheard(own, present[world], viewpoint, senses, heard)
            onboard |= lined_up(own, present[world], viewpoint) if game == "by shirt" else {}
            for name, values in onboard.items():
                np.testing.assert_allclose(sensed[name][world[0], shirt], values, atol=2e-5, err_msg=name)
    if game in ("crowd", "short sight"):
        least = 0.3 if game == "crowd" else 0.1
        assert least < sensed["opponents"][..., -1].mean() < env.truth(side)["opponents"][..., -1].mean()


def test_training_and_robots_work_out_the_same_velocities():
    onboard, clock, missed = None, 0.0, 0
    for env in played("pursuit", ["sensors.dropout=0.4", "game.capture_radius=0.01"], steps=30):
        tracks = Tracks(*(each.numpy().copy() for each in vars(env.motion_capture.tracks(True)).values()))
        clock += env.period
        stamps = (clock + tracks.stamp.astype(float)).round(5)
        if onboard is None:
            onboard = Tracks(tracks.position, tracks.heading, tracks.velocity, stamps)
        missed += (stamps <= onboard.stamp + 1e-4).sum()
        onboard = onboard.update(
            tracks.position, tracks.heading, np.where(stamps > onboard.stamp + 1e-4, stamps, -np.inf)
        )
        np.testing.assert_allclose(tracks.velocity, onboard.velocity, atol=1e-4)
    assert missed > 100 and abs(onboard.velocity).mean() > 0.03
