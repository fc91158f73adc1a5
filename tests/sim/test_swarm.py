import math

import numpy as np
import pytest
import torch

from rondo_assets import shipped_policies
from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile
from rondo_core.rules import BLUE
from rondo_core.settings import validate
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.config.priors import Priors
from rondo_sim.backends import Compute
from rondo_sim.common import neighbours
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.env.turnover import TurnoverSettings
from rondo_sim.run.evaluation import evaluate
from rondo_sim.sensors.radio import Radio
from rondo_sim.world import simulation

PLANAR = {"robot": {"planar": True}}


def swarm(teams, seconds=60, **values):
    values = {"game": {"remove_captured": True, "seconds": seconds}, "teams": teams, "density": {}} | PLANAR | values
    return validate(Scenario, values, "swarm")


def test_the_search_finds_what_looking_at_every_pair_does():
    rng = np.random.default_rng(0)
    origins, places = (rng.uniform(-9, 9, (3, size, 2)).view(complex)[..., 0] for size in (70, 90))
    present = rng.random(places.shape) < [[0.8], [0.03], [0]]
    tensors = [torch.tensor(each, dtype=torch.complex64) for each in (origins, places)]
    for reach in (math.inf, 1.5):
        index, distance = neighbours.nearest(*tensors, torch.tensor(present), 5, reach)
        pairs = abs(origins[..., None] - places[:, None])
        pairs[~(present[:, None] & (pairs <= reach))] = np.inf
        expected = np.sort(pairs)[..., :5]
        np.testing.assert_allclose(distance, expected, atol=1e-5)
        np.testing.assert_array_equal(index, np.where(np.isfinite(expected), pairs.argsort()[..., :5], -1))


@pytest.mark.parametrize("twist", [(0.22, 0), (0.1, 1.4), (-0.1, -1), (0, 2.7), (5, 0), (0.22, 2.8)])
def test_a_planar_body_goes_where_wheels_would(stage, hold, twist):
    states = []
    for robot in ({}, PLANAR):
        env = stage([0, 1.5], **robot)
        hold(env, 15, blue=twist)
        states.append((env.state.position[0, 0], env.state.heading[0, 0], env.truth(BLUE)["odometry"][0, 0]))
    (position, heading, odometry), planar = states
    assert abs(position - planar[0]) < 0.02 and abs(heading - planar[1]) < 0.12
    torch.testing.assert_close(planar[2], odometry, atol=0.01, rtol=0.04)


def test_planar_bodies_pass_through_nothing(stage, hold):
    env = stage([-1, -0.7, 1j, 1.5 - 1j, -1.5 - 1.5j], obstacles=[0.5 + 1j], **PLANAR)
    commands = torch.tensor([[[0.22, 0], [-0.22, 0], [0.22, 0], [0.22, 0]]])
    for _ in range(40):
        env.step(commands, torch.zeros(1, 1, 2))
    first, second, third, fourth, _ = env.state.position[0].real
    gaps = torch.stack([second - first - 0.21, 0.5 - third - 0.255, 2 - fourth - 0.105])
    torch.testing.assert_close(gaps, torch.zeros(3), atol=0.006, rtol=0)
    assert not env.simulation.poses()[0, :5, 2].any()


@pytest.mark.parametrize("robot", [{}, PLANAR])
def test_a_captured_evader_can_be_lifted_out_of_the_way(stage, hold, robot):
    env = stage([-0.5, 0, 1.5j], reds=2, game={"remove_captured": True}, **robot)
    hold(env, 55, blue=(0.2, 0))
    assert env.alive[0].tolist() == [True, False, True]
    assert env.state.position[0, 0].real > 0.5 and abs(env.state.position[0, 1]) < 0.01


def paid(env, outcome, term):
    return outcome.terms[env.term_names.index(term), 0]


@pytest.mark.parametrize(
    ("evader", "flight", "share"),
    [
        pytest.param(1.5, 0.3, 1, id="also if it gets away"),
        pytest.param(1.5j, 0, 0, id="not for driving past"),
        pytest.param(1.5j, 0.3, 0.42, id="for heading it off"),
    ],
)
def test_a_pursuer_is_paid_for_driving_to_where_an_evader_is_heading(stage, hold, evader, flight, share):
    """In 2.25 s at 0.3 m/s the evader goes 0.675 m, and the cosine of the course to there is 0.42."""
    env = stage([-1 - 0.5j, evader - 1 - 0.5j], rewards={"intercept": 2}, **PLANAR)
    outcome = hold(env, 3, blue=(0.2, 0), red=(flight, 0))
    assert paid(env, outcome, "intercept").tolist() == pytest.approx([2 * 0.02 * share, 0], abs=0.002)


def test_crowding_counts_against_pursuers_and_less_near_an_evader(stage):
    env = stage([-1.8 - 1.8j, -0.9 - 1.8j, 1.8 + 0.9j, 0.9 + 0.9j, 1.8 + 1.8j], rewards={"spread": 1}, **PLANAR)
    potential = env.task.potentials(env.simulation.read(), env.alive)["spread"][0]
    assert potential.tolist() == pytest.approx([-0.25, -0.25, -0.25 / 2, -0.25 / math.sqrt(2), 0])


@pytest.mark.slow
def test_the_shipped_swarm_has_no_priors_and_catches_more_than_the_scripted_one():
    recipe, policy = load_recipe("pursuit-swarm", ["teams=[150,50]"]), PolicyFile(shipped_policies()["pursuit-swarm"])
    learned, scripted = (evaluate(recipe, side, "scripted", 4, 0, Compute("planar")) for side in (policy, "scripted"))
    assert recipe.training.priors == Priors() and not recipe.training.kickstart.teachers
    assert learned.figures["captured_fraction"] > scripted.figures["captured_fraction"] + 0.05


def test_captured_fraction_counts_evaders(monkeypatch):
    def leave_one_each(env):
        env.simulation.backend.qpos[:, [0, 1, 4, 5]] = torch.tensor([0, 0, 0.25, 0]).to(env.simulation.backend.qpos)
        env.simulation.backend.qpos[:, 8:].view(-1, 3, 4)[..., :2] = torch.tensor([[1, 1], [-1, 1], [1, -1]])

    scenario = swarm([1, 4], seconds=0.5, density={"obstacles": 0})
    scores = evaluate(scenario, "none", "none", 3, 0, Compute(), prepare=leave_one_each)
    assert (scores.win_rate, scores.figures["captured_fraction"]) == (0, 0.25)


def test_the_arena_grows_with_the_teams_even_in_a_stored_recipe():
    small = swarm([6, 2])
    large = Scenario.model_validate(small.model_dump(mode="json") | {"teams": [600, 200]})
    assert large.arena.size[0] == pytest.approx(10 * small.arena.size[0], abs=0.1)
    assert (small.arena.obstacles, large.arena.obstacles) == (4, 400)
    with pytest.raises(RondoError, match="set density to null"):
        swarm([6, 2], arena={"size": [5, 5]})


def test_too_many_are_refused_before_anything_is_built(monkeypatch):
    monkeypatch.setattr(simulation, "compose", None)
    with pytest.raises(RondoError, match=r"set density\.area to at least") as refusal:
        Environment(swarm([3000, 3000], density={"area": 0.2}), 1, 0, Compute())
    with pytest.raises(RondoError, match=r"do not fit in memory: .* holds \d"):
        Environment(swarm([3000, 3000], density={"area": float(str(refusal.value).split()[-1])}), 10**6, 0, Compute())
    with pytest.raises(RondoError, match="less than or equal to 10000"):
        swarm([10**9, 1])


def test_the_given_share_of_pursuers_stops_and_captures_nothing(hold):
    env = Environment(swarm([8, 1], seconds=5, failures=0.25, randomisation={"push_speed": 0}), 16, 0, Compute())
    failed = sum(hold(env, 1, blue=(0, 1)).failed.long() for _ in range(12))
    assert (failed.sum(1) == 2).all() and not failed[:, 8].any() and len(failed.unique(dim=0)) > 4
    turning = env.truth(BLUE)["odometry"][..., 1] > 0.5
    assert (turning == (failed[:, :8] == 0)).all()
    assert (env.truth(BLUE)["teammates"][..., -1].sum(-1) == 6).all()

    qpos = env.simulation.backend.qpos.view(16, 9, 4)
    qpos[:, 8, :2] = qpos[range(16), failed.argmax(1), :2]
    qpos[:, :8, :2][failed[:, :8] == 0] += 50
    assert not env.task.step(env.simulation.read()).result.any()


def test_in_training_teams_differ_and_robots_come_and_go(hold):
    turnover = TurnoverSettings(fewest=(2, 1), fail=0.3, leave=1, join=1)
    env = Environment(swarm([5, 3], seconds=3), 64, 0, Compute(), turnover)
    assert set(env.alive[:, :5].sum(1).tolist()) == {2, 3, 4, 5} and set(env.alive[:, 5:].sum(1).tolist()) == {1, 2, 3}
    joins = leaves = 0
    for _ in range(25):
        before = env.alive
        outcome = hold(env, 1)
        there = (env.alive | env.broken)[:, :5]
        assert (
            env.truth(BLUE)["teammates"][..., -1].sum(-1)[there] == (there.sum(1, True) - 1).expand(-1, 5)[there]
        ).all()
        assert ((env.simulation.poses()[:, :5, 2] < 1) == there).all()
        assert (env.newcomers == env.alive & ~before).all() and not outcome.terminated.any()
        joins, leaves = joins + env.newcomers.sum(), leaves + (before & ~env.alive & ~outcome.failed).sum()
    assert joins > 10 and leaves > 10 and env.broken.any()


def test_messages_come_late_or_not_at_all_and_only_from_teammates_in_range(stage, hold):
    sensors = {"message_loss": 0.3, "message_delay": [0.15, 0.15]}
    env = stage([0, 1, -1.5 - 1.5j, 1.5j], worlds=300, sensors=sensors, senses={"range": 1.2}, **PLANAR)
    radio, heard = Radio(env, BLUE, 1), []
    for step in range(1, 9):
        hold(env, 1)
        heard.append(env.readings(BLUE, radio.listen())["messages"])
        radio.send(torch.full((900, 1), float(step)))
    assert not heard[1].any() and heard[2][:, 0, 0, -1].mean() == pytest.approx(0.7, abs=0.08)
    last = heard[-1]
    assert not last[:, 2].any() and not last[:, 0, 1].any()
    assert last[:, 0, 0, 4].max() == 6 and (last[:, 0, 0, 4] == 5).float().mean() == pytest.approx(0.21, abs=0.07)
    torch.testing.assert_close(last[:, 0, 0, :4].median(0).values, torch.tensor([1.0, 0, 1, 0]))


def test_a_late_message_comes_with_the_pose_from_which_it_was_spoken(stage):
    sensors = {"message_loss": 0, "message_delay": [0.3, 0.3]}
    env = stage([0, 1, -1.5 - 1.5j, 1.5j], sensors=sensors, **PLANAR)
    radio, turning, headings = Radio(env, BLUE, 1), torch.tensor([[[0.0, 0], [0, 2], [0, 0]]]), []
    for step in range(8):
        env.step(turning, torch.zeros(1, 1, 2))
        heard = env.readings(BLUE, radio.listen())["messages"][0, 0, 0].tolist()
        headings.append(complex(env.state.heading[0, 1]))
        radio.send(torch.full((3, 1), float(step)))
    assert complex(*heard[2:4]) == pytest.approx(headings[int(heard[4])], abs=0.02)
    assert abs(complex(*heard[2:4]) - headings[-1]) > 0.4
