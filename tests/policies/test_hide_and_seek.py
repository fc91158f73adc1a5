"""What a seeker's networks know, and what its words are worth."""

import torch

from rondo_core.rules import BLUE, RED
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.policy.trained import Trained
from rondo_sim.env.environment import by_robot
from rondo_sim.players.lineup import field
from tests.policies.kinds import small_run
from tests.sim.test_hide_and_seek import FAR_BOXES, staged


def test_a_hider_that_only_the_lidar_reaches_changes_nothing():
    policy, outputs = Trained.load("hide-and-seek").policy, []
    for hider in (1.2 - 1.2j, -0.4 - 1.2j):
        env, _ = staged([1 + 1j, -1 + 1j, -1.7 + 0.2j, hider, *FAR_BOXES])
        readings = by_robot(env.readings(BLUE)) | {"messages": torch.zeros(3, 0, 5 + policy.message_size)}
        outputs.append((readings["scan"], *policy(readings, torch.zeros(3, policy.memory_size))))
    (scan, *one), (other_scan, *other) = outputs
    assert not scan.equal(other_scan)
    torch.testing.assert_close(one, other, atol=1e-5, rtol=0)


def test_seekers_come_when_a_teammate_calls():
    def gain(loss):
        places = [1.2 - 1.2j, 0.7 + 0.7j, -0.7 - 1.2j, 1.8 - 1.8j, *FAR_BOXES]
        env, _ = staged(places, f"sensors.message_loss={loss}", "game.witnesses=3")
        players = field(Trained.load("hide-and-seek"), env, BLUE), field("none", env, RED)
        for _ in range(40):
            env.step(*(player.act() for player in players))
        return sum(abs(places[robot] - places[3]) - abs(env.state.position[0, robot] - places[3]) for robot in (1, 2))

    assert gain(0.2) > max(0.9, gain(1))


def test_the_hider_learns_in_its_share_of_the_worlds():
    assert load_recipe("hide-and-seek").training.league.other_worlds == 0.25
    trainer = small_run("hide-and-seek", "training.worlds=24")
    assert [(runner.name, runner.env.env.worlds) for runner in trainer.runners] == [("blue", 24), ("red", 6)]
    trainer.iterate(0.0)
    assert trainer.samples == 8 * (24 * 3 + 6)
