import math

import pytest
import torch
from scipy.stats import binomtest

from rondo_assets import POLICIES
from rondo_core.log.reader import read_log
from rondo_core.policy_file import PolicyFile
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.lineup import steering
from rondo_sim.run.evaluation import evaluate, wilson_interval
from rondo_sim.run.match import play
from rondo_sim.tasks.placement import Placement, grid

NO_SHAPING = {"approach": 0, "encircle": 0}


def test_a_capture_pays_the_whole_team_and_ends_the_episode(stage, hold):
    env = stage([0j, -1 - 1j, 0.5 + 0j], rewards=NO_SHAPING)
    while not (outcome := hold(env, 1, blue=(0.2, 0))).ended:
        assert not outcome.reward.any()
    assert 0.28 < abs(env.state.position[0, 2] - env.state.position[0, 0]) <= 0.3
    assert outcome.result == 1 and outcome.terminated.all()
    assert outcome.reward.tolist() == [[1, 1, -1]]
    assert [event.robots for event in env.task.events(0)] == [("blue1", "red1")]
    after = hold(env, 1)
    assert env.fresh and env.alive.all() and not after.acted.any() and not after.reward.any()


def test_running_out_of_time_is_no_true_end(stage, hold):
    env = stage([0j, 1.5 + 0j], game={"seconds": 1})
    assert not hold(env, 9).ended
    outcome = hold(env, 1)
    assert outcome.ended and outcome.result == -1 and not outcome.terminated.any()
    assert env.truth(0)["opponents"][0, 0, 0, 0] == pytest.approx(1.5, abs=0.01)


def test_a_captured_evader_drops_out_and_the_game_goes_on(stage, hold):
    env = stage([0j, 0.28j, -1.5 - 1.5j], reds=2, rewards=NO_SHAPING)
    outcome = hold(env, 1)
    assert outcome.reward[0, 0] == 0.5 and not outcome.ended
    outcome = hold(env, 10, red=(0.2, 0))
    assert outcome.acted.tolist() == [[True, False, True]]
    assert env.state.velocity[0].abs().tolist() == pytest.approx([0, 0, 0.2], abs=0.01)
    assert env.readings(0)["opponents"][0, 0, :, -1].tolist() == [1, 0]


def test_shaping_pays_for_progress_and_nothing_for_a_round_trip(stage, hold):
    env = stage([0j, 1.5 + 0j])
    hold(env, 1)
    there, back = (
        sum(hold(env, 1, blue=(v, 0)).shaping[0, 0].item() for v in [way] * 20 + [0] * 5) for way in (0.2, -0.2)
    )
    assert there > 0.02
    assert there + back == pytest.approx(0, abs=0.05 * there)


@pytest.mark.parametrize("poison", [math.nan, 1e12])
def test_a_diverged_world_is_reset_and_its_neighbours_never_know(hold, poison, capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sound, struck = (Environment(Scenario(), 3, 0, Compute()) for _ in range(2))
    struck.simulation.backend.qvel[1, 0] = poison
    hold(sound, 1, blue=(0.1, 0))
    outcome = hold(struck, 1, blue=(0.1, 0))
    assert outcome.diverged.tolist() == [False, True, False]
    assert not outcome.acted[1].any() and outcome.shaping.isfinite().all()
    assert all(values.isfinite().all() for values in struck.readings(0).values())
    assert torch.equal(struck.state.position[::2], sound.state.position[::2])
    assert not hold(struck, 1).diverged.any()
    assert capfd.readouterr().out == "" and not list(tmp_path.iterdir())


@pytest.mark.parametrize("teams", [(3, 1), (12, 10)])
def test_nothing_starts_touching_or_captured(teams):
    layout = Placement(Scenario(teams=teams), torch.Generator().manual_seed(0)).draw(500)
    things = torch.view_as_real(torch.cat([layout.position, layout.obstacles], 1))
    radii = torch.tensor([0.105] * sum(teams) + [0.15] * 3)
    distances = torch.cdist(things, things) + 9 * torch.eye(len(radii))
    assert (distances - radii - radii[:, None]).min() > 0.1
    assert distances[:, : teams[0], teams[0] : sum(teams)].min() > (0.8 if teams == (3, 1) else 0.3)
    assert (things.abs() + radii[:, None]).max() < 1.5


@pytest.mark.parametrize("size", [(10_000, 10_000), (2, 10_000)])
def test_a_huge_arena_is_filled_evenly_at_the_cost_of_a_small_one(size):
    scenario = Scenario.model_validate({"arena": {"size": size}})
    assert math.prod(grid(scenario)) <= 10_000
    places = torch.view_as_real(Placement(scenario, torch.Generator().manual_seed(0)).draw(200).position)
    shares = places.flatten(0, 1) / torch.tensor(size)
    assert shares.abs().max() < 0.5 and shares[:, 1].std() == pytest.approx(12**-0.5, rel=0.05)


def test_the_evader_breaks_out_of_a_corner(stage):
    env = stage([0.6 + 0.6j, 1.8 + 1.8j], worlds=8, randomisation={"push_speed": 0.2})
    pursuer, evader = steering("scripted", env, 0), steering("scripted", env, 1)
    assert not any(env.step(pursuer.act(), evader.act()).result.any() for _ in range(80))
    assert ((env.state.position[:, 1] - (2 + 2j)).abs() > 1).all()


def test_scripted_pursuers_lead_their_target(stage, hold):
    env = stage([0j, 1.2 + 0j])
    env.simulation.backend.qpos[0, 12:16] = torch.tensor([0.5**0.5, 0, 0, 0.5**0.5])
    hold(env, 4, red=(0.3, 0))
    evader = env.readings(0)["opponents"][0, 0, 0]
    turn_straight_at_it = 4.4 * math.atan2(evader[1], evader[0])
    assert steering("scripted", env, 0).act()[0, 0, 1] > 2 * turn_straight_at_it > 0


def wins(blue, **values):
    return evaluate(Scenario.model_validate(values), blue, "scripted", 100, 0, Compute())


def test_it_takes_a_team():
    assert wins("scripted", teams=[1, 1]).win_rate < 0.3
    assert wins("random").win_rate < 0.3
    assert wins("scripted").win_rate > 0.7


def test_the_shipped_policy_wins_without_touching_a_teammate():
    scores = wins(PolicyFile(POLICIES / "pursuit.onnx"))
    assert scores.win_rate >= 0.9 and scores.teammate_contact_rate == 0


@pytest.mark.parametrize(("wins", "episodes"), [(0, 10), (450, 500), (7, 7)])
def test_the_interval_is_wilsons(wins, episodes):
    expected = binomtest(wins, episodes).proportion_ci(method="wilson")
    assert wilson_interval(wins, episodes) == pytest.approx(tuple(expected), abs=1e-4)


def test_a_logged_capture_is_borne_out_by_the_logged_poses(tmp_path):
    play(Scenario(), PolicyFile(POLICIES / "pursuit.onnx"), "none", 20, 0, Compute(), tmp_path / "match.mcap")
    log = read_log(tmp_path / "match.mcap")
    kinds = [event.kind for _, event in log.events]
    assert log.complete and kinds[:4] == ["start", "capture", "end", "start"] and kinds[-1] == "end"
    time, capture = log.events[1]
    pursuer, evader = (log.poses[name][log.poses[name][:, 0] == time][0, 1:3] for name in capture.robots)
    assert 0.27 < math.dist(pursuer, evader) <= 0.3
    assert [decision.step for at, decision in log.decisions["blue1"] if at > time][:2] == [0, 1]


def test_an_evader_is_paid_the_same_in_all_wherever_it_is_caught(stage, hold):
    def paid(red):
        env, total = stage([-0.3, 0.3]), 0
        hold(env, 1)
        while not (outcome := hold(env, 1, blue=(0.22, 0), red=red)).ended:
            total += outcome.shaping[0, 1]
        return float(total + outcome.shaping[0, 1] + outcome.reward[0, 1])

    assert paid((-0.3, 0)) == pytest.approx(paid((0.1, 0)), abs=1e-5)
