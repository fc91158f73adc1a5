import numpy as np
import pytest
import torch

from rondo_assets import shipped_policies
from rondo_core.policy_file import PolicyFile
from rondo_core.rules import BLUE, RED
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.adapters.tracking import keep_berth
from rondo_policies.config.priors import Priors
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.lineup import field
from rondo_sim.run.evaluation import evaluate
from rondo_sim.tasks.tracking.beliefs import Beliefs
from rondo_sim.world.state import Layout


def tracking(teams, size=50, **game):
    return Scenario.model_validate({"game": {"name": "tracking"} | game, "teams": teams, "arena": {"size": [size] * 2}})


def placed(robots, targets, worlds=1, **game):
    """Everyone faces +x, and beliefs begin afresh."""
    env = Environment(tracking([len(robots), len(targets)], **game), worlds, 0, Compute())
    position = torch.tensor([[*robots, *targets]] * worlds, dtype=torch.complex64)
    env.simulation.reset(env.fresh, Layout(position, torch.ones_like(position), position[:, :0], 0 * position))
    env.state = env.simulation.read()
    env.task.step(env.state)
    return env


def test_the_filter_is_the_textbook_one():
    rng, beliefs = np.random.default_rng(0), Beliefs((1, 1), 0.5, 0.01, torch.device("cpu"))
    beliefs.begin(torch.tensor([True]), torch.tensor([[1 + 2j]]), 30)
    mean, covariance, sees = np.array([1.0, 2, 0, 0]), 30 * np.eye(4), np.eye(2, 4)
    transition = np.eye(4) + 0.5 * np.eye(4, k=2)
    noise = 0.01 * np.block([[np.eye(2) / 24, np.eye(2) / 8], [np.eye(2) / 8, np.eye(2) / 2]])
    for sightings in (2, 0, 1, 2):
        beliefs.predict()
        mean, covariance = transition @ mean, transition @ covariance @ transition.T + noise
        positions, roots = rng.normal(size=(2, 2)), rng.normal(size=(2, 2, 2))
        information = roots @ roots.mT * (np.arange(2) < sightings)[:, None, None]
        beliefs.update(torch.tensor(positions)[None, None], torch.tensor(information)[None, None])
        for position, each in zip(positions[:sightings], information, strict=False):
            gain = covariance @ sees.T @ np.linalg.inv(sees @ covariance @ sees.T + np.linalg.inv(each))
            mean, covariance = mean + gain @ (position - sees @ mean), (np.eye(4) - gain @ sees) @ covariance
        np.testing.assert_allclose(beliefs.mean[0, 0], mean, atol=1e-8)
        assert beliefs.log_det.item() == pytest.approx(np.linalg.slogdet(covariance)[1], abs=1e-4)


def test_a_sensor_sees_ten_metres_and_ninety_degrees_and_reads_the_four_nearest_beliefs():
    env = placed([0], [9.8, 10.2, 5 + 4.8j, 5 - 5.2j, -3, 22 + 22j])
    beliefs = env.task.beliefs(0)
    assert beliefs[:, 6].tolist() == [1, 0, 1, 0, 0, 0]
    assert beliefs[1, 5] == pytest.approx(4 * np.log(30)) and beliefs[0, 5] < 0
    nearest = beliefs[beliefs[:, :2].norm(dim=1).argsort()[:4]]
    readings = env.readings(BLUE)["targets"][0, 0]
    torch.testing.assert_close(readings[:, [0, 1, 4, 5]], nearest[:, [0, 1, 5, 6]])


def test_a_sighting_is_as_uncertain_as_it_claims():
    env = placed([0], [8], worlds=400)
    beliefs = torch.cat([env.task.beliefs(world) for world in range(400)])
    np.testing.assert_allclose(beliefs[:, :2].std(0), [0.2, 0.08], rtol=0.12)
    np.testing.assert_allclose(beliefs[:, [2, 4]].mean(0).sqrt(), [0.2, 0.08], rtol=0.02)


def test_targets_are_double_integrators_that_stay_in_the_arena():
    env = placed([20j], [0] * 20 + [24], worlds=20)
    players = field("none", env, BLUE), field("scripted", env, RED)
    for _ in range(30):
        env.step(*(player.act() for player in players))
    position, velocity = (torch.view_as_real(each[:, 1:-1]) for each in (env.state.position, env.state.velocity))
    assert velocity.var() == pytest.approx(0.01 * 15, rel=0.2) and position.var() == pytest.approx(11.25, rel=0.2)
    assert env.state.position.real.max() < 25


def test_greedy_trackers_know_far_more_than_idle_ones():
    idle, greedy = (
        evaluate(tracking([4, 4], seconds=20), side, "scripted", 8, 0, Compute()) for side in ("none", "scripted")
    )
    assert greedy.figures["mean_log_det"] < idle.figures["mean_log_det"] - 10
    assert greedy.teammate_contact_rate == 0


def test_one_lost_reading_does_not_trip_a_trackers_guard():
    scenario = Scenario.model_validate({"game": {"name": "tracking"}, "sensors": {"dropout": 0.2}})
    env, policy = Environment(scenario, 1, 0, Compute()), PolicyFile(shipped_policies()["tracking"])
    trackers, targets = field(policy, env, BLUE, guarded=True), field("scripted", env, RED)
    oldest = 0
    for _ in range(10):
        oldest = max(oldest, env.ages[0, env.teams[BLUE]].max())
        env.step(trackers.act(), targets.act())
        assert not any(decision.fault for decision in trackers.decisions)
    assert oldest > 0.5


def test_a_thousand_trackers_begin_apart():
    position = Environment(tracking([1000, 1], size=791), 4, 0, Compute("planar")).state.position[:, :1000]
    assert ((position[..., None] - position[:, None]).abs() + 9 * torch.eye(1000)).min() > 2.49


def test_a_tracker_is_charged_for_its_nearest_teammate():
    scenario = Scenario.model_validate({"game": {"name": "tracking"}, "teams": [4, 1], "rewards": {"crowding": 1}})
    env, position = Environment(scenario, 1, 0, Compute()), torch.tensor([[0, 2, -3, 9j, 1j]])
    env.simulation.reset(env.fresh, Layout(position, torch.ones_like(position), position[:, :0], 0 * position))
    charged = -env.task.step(env.simulation.read()).rewards["crowding"][0] / env.period
    assert charged.tolist() == pytest.approx([1 / 4, 1 / 4, 1 / 16, 0, 0])


@pytest.mark.parametrize(
    ("mate", "turn", "speed"),
    [
        pytest.param([2.75, 0], 0, 0, id="two blind steps off"),
        pytest.param([4.25, 0], 0, 1, id="a third of the room in a step"),
        pytest.param([-0.1, 2], 1.5, 0, id="turning towards it"),
        pytest.param([-0.1, 2], -1.5, 1.5, id="turning away from it"),
    ],
)
def test_a_tracker_keeps_a_berth_over_its_whole_arc(mate, turn, speed):
    teammates, robot = torch.tensor([[[*mate, 0, 0, 1.0], [0] * 5]]), tracking([2, 1]).kit(BLUE)[0]
    assert keep_berth(torch.tensor([[1.5, turn]]), teammates, robot, 2)[0].tolist() == pytest.approx([speed, turn])


@pytest.mark.slow
def test_the_shipped_trackers_have_no_priors_never_touch_and_beat_the_greedy_ones():
    recipe, policy = load_recipe("tracking", ["teams=[200,200]"]), PolicyFile(shipped_policies()["tracking"])
    learned, greedy = (evaluate(recipe, side, "scripted", 2, 0, Compute("planar")) for side in (policy, "scripted"))
    assert recipe.training.priors == Priors() and not recipe.training.kickstart.teachers
    assert learned.teammate_contact_rate == 0
    assert learned.figures["mean_log_det"] < greedy.figures["mean_log_det"] - 3
