import gc
import shutil
from collections import Counter

import numpy as np
import pytest
import torch
from scipy.optimize import minimize

from rondo_core.errors import RondoError
from rondo_core.rules import RED
from rondo_policies.algorithms.ppo import RolePPO
from rondo_policies.league.pool import Pool
from rondo_policies.league.ratings import Results
from rondo_policies.policy.checkpoint import Checkpoint
from rondo_policies.policy.policy import Policy
from rondo_policies.policy.trained import Trained
from rondo_sim.players.lineup import steering
from tests.policies.runs import collect, learner, saved, soccer, train, trainer, weights, world

LEAGUE = {"latest": 0.25, "pool": 0.5, "snapshot_samples": 1, "courts": 2}
TRUE_ELO = {"a": 200, "b": 50, "c": -50, "d": -200}


def tournament(rng, games, draws=0.0):
    results = Results()
    for player, opponent in ["ab", "ac", "bc", "bd", "cd"]:
        score = 1 / (1 + 10 ** ((TRUE_ELO[opponent] - TRUE_ELO[player]) / 400))
        counts = rng.multinomial(games, [score - draws / 2, draws, 1 - score - draws / 2])
        for result, count in zip((1, 0, -1), counts.tolist(), strict=True):
            results.add(player, opponent, result, count)
    return results


def test_ratings_are_the_most_likely_ones():
    results = tournament(np.random.default_rng(0), 1000, draws=0.2)

    def surprise(elo):
        rating, total = dict(zip("abcd", 100 * elo, strict=True)), elo.sum() ** 2
        for (player, opponent), (wins, draws, losses) in results.pairs.items():
            score = 1 / (1 + 10 ** ((rating[opponent] - rating[player]) / 400))
            total -= (wins + draws / 2) * np.log(score) + (losses + draws / 2) * np.log(1 - score)
        return total

    ratings = results.ratings()
    np.testing.assert_allclose(
        [ratings[name].elo for name in "abcd"], 100 * minimize(surprise, np.zeros(4)).x, atol=0.5
    )


@pytest.mark.parametrize("draws", [0.0, 0.35])
def test_the_interval_holds_the_true_rating_95_times_in_100(draws):
    rng = np.random.default_rng(1)
    fits = [tournament(rng, 150, draws).ratings() for _ in range(300)]
    inside = [fit[name].ci95[0] <= elo <= fit[name].ci95[1] for fit in fits for name, elo in TRUE_ELO.items()]
    assert 0.93 < np.mean(inside) < 0.97


def test_a_player_that_never_lost_has_a_finite_rating():
    results = Results()
    results.add("a", "b", 1, 500)
    low, high = results.ratings()["a"].ci95
    assert 0 < low < high < 2000


def test_opponents_are_drawn_by_how_often_they_still_win(tmp_path):
    pool = Pool(world(trainer(scenario=soccer())), RED, tmp_path, 2, np.random.default_rng(0))
    for name, results in {"scripted": [-1], "random": [1, -1], "none": [1]}.items():
        pool.add(name)
        for result in results * 600:
            pool.record(name, result)
    drawn = Counter(pool.draw()[0] for _ in range(4000))
    assert drawn["scripted"] / drawn["random"] == pytest.approx(4, rel=0.15) and 0 < drawn["none"] < 25


def test_a_named_opponent_stays_the_one_that_was_loaded(tmp_path):
    run = trainer(scenario=soccer())
    pool, path = Pool(world(run), RED, tmp_path, 2, np.random.default_rng(0)), saved(run, tmp_path / "rival.pt")
    first = pool.enter(str(path)).policy.state_dict()
    saved(trainer(1, soccer()), path)
    torch.testing.assert_close(pool.draw()[1].policy.state_dict(), first)
    path.unlink()
    torch.testing.assert_close(pool.draw()[1].policy.state_dict(), first)


def test_each_world_gets_the_commands_of_its_own_opponent(tmp_path):
    rival = trainer(1, soccer((2, 2)), barrier={"margin": 0.3})
    path = saved(rival, tmp_path / "rival.pt")
    run = trainer(scenario=soccer((2, 2)), league={"opponents": ["scripted", str(path)]})
    env, matchmaker = world(run), run.runners[0].matchmaker
    players = {"scripted": steering("scripted", env, RED), str(path): Trained.load(path).player(env, RED)}
    names = [matchmaker.opponent_of(index, 0) for index in range(8)]
    assert Counter(names) == dict.fromkeys(players, 4)
    for _ in range(14):
        expected = {name: player.act() for name, player in players.items()}
        outcome = run.runners[0].env.step(torch.zeros(16, 2))[3]["outcome"]
        given = env.readings(RED)["last_command"]
        for index in outcome.acted[:, 0].nonzero()[:, 0]:
            torch.testing.assert_close(given[index], expected[names[index]][index], atol=1e-4, rtol=0)


def test_in_self_play_both_sides_teach_the_one_learner():
    run = trainer(scenario=soccer(), league={"latest": 0.5})
    mirrored = run.runners[0].matchmaker.mirrored
    rewards, _, outcome = collect(run)[3]
    assert len(rewards) == 12 and rewards[8:].any()
    torch.testing.assert_close(rewards[8:], (outcome.reward + outcome.shaping)[mirrored, RED])


def test_an_episode_that_a_change_of_opponent_could_cut_is_not_scored():
    matchmaker = trainer(scenario=soccer(), league={"pool": 1, "courts": 1}).runners[0].matchmaker
    matchmaker.rotate(1)
    assert [matchmaker.opponent_of(0, began) for began in (-1, 0, 10, 11)] == [None, "scripted", "scripted", None]


@pytest.fixture(scope="module")
def season(tmp_path_factory):
    folder = tmp_path_factory.mktemp("league")
    run = trainer(scenario=soccer(), folder=folder, league=LEAGUE, student_share=0.9)
    train(run, 10)
    saved(run, folder / "checkpoint.pt")
    return run, folder


def resumed(folder):
    state = Checkpoint.load(folder / "checkpoint.pt").trainer
    return trainer(scenario=soccer(), folder=folder, state=state, league=LEAGUE)


def test_snapshots_are_played_and_rated_and_only_those_on_court_are_in_memory(season):
    run, folder = season
    assert len(list((folder / "pool").iterdir())) == 10
    assert any(opponent.endswith(".pt") for _, opponent in run.results.pairs)
    assert {"scripted", "blue-010.pt"} <= set(run.results.ratings())
    gc.collect()
    from_pool = [o for o in gc.get_objects() if type(o) is Policy and o.scenario == world(run).scenario]
    assert len(from_pool) <= 1 + LEAGUE["courts"] + 1


def test_the_league_survives_a_resume_in_another_folder(season, tmp_path):
    run, again = season[0], resumed(shutil.copytree(season[1], tmp_path / "moved"))
    assert again.runners[0].pool.chances() == run.runners[0].pool.chances()
    assert again.results.ratings() == run.results.ratings()
    train(again, 1)
    assert (tmp_path / "moved/pool/blue-011.pt").exists()


def test_a_lost_or_damaged_snapshot_is_named_and_skipped(season, tmp_path, caplog):
    folder = shutil.copytree(season[1], tmp_path / "run")
    (folder / "pool/blue-002.pt").unlink()
    (folder / "pool/blue-003.pt").write_bytes((folder / "pool/blue-003.pt").read_bytes()[:5000])
    run = resumed(folder)
    assert "blue-002.pt: No such file" in caplog.text and "blue-003.pt is damaged" in caplog.text
    assert len(run.runners[0].pool.chances()) == 9

    shutil.rmtree(folder / "pool")  # And all the rest, in the midst of the run.
    for _ in range(8):
        run.iterate(0)
    assert caplog.text.count("blue-002.pt") == 1 and len(caplog.records) > 2


@pytest.mark.parametrize(("sides", "changed"), [("parallel", [[1, 1]] * 3), ("alternate", [[1, 0], [1, 0], [0, 1]])])
def test_two_sides_learn_together_or_in_turns(tmp_path, sides, changed):
    run = trainer(folder=tmp_path, league=LEAGUE | {"sides": sides, "turn": 2})
    for expected in changed:
        before = [weights(runner.algorithm.learners[0].critic) for runner in run.runners]
        train(run, 1)
        assert [
            not weights(c.algorithm.learners[0].critic).equal(w) for c, w in zip(run.runners, before, strict=True)
        ] == expected
    assert "red-001.pt" in run.runners[0].pool.scores and "blue-001.pt" not in run.runners[0].pool.scores
    evader = Trained.load(tmp_path / "pool/red-001.pt").spec
    assert evader.team == "red" and evader.limits.high[0] == pytest.approx(0.33)


def test_the_second_role_learns_from_advantages_weighted_by_the_firsts_change(monkeypatch):
    run, calls, update = trainer(scenario=soccer((3, 1)), roles=["keeper", "field"]), [], RolePPO.update

    def spy(self, auxiliary_losses, gain):
        calls.append((self, gain))
        return update(self, auxiliary_losses, gain)

    monkeypatch.setattr(RolePPO, "update", spy)
    run.iterate(0)
    (first, none), (second, gain) = calls
    storage = first.storage
    first.actor(storage.observations, torch.zeros(first.stage.students, 48))
    now = torch.distributions.Normal(*first.actor.distribution.params).log_prob(storage.actions).sum(-1)
    then = torch.distributions.Normal(*storage.distribution_params).log_prob(storage.actions).sum(-1)
    joint = ((now - then) * first.acted).view(16, 8, -1).sum(-1, keepdim=True).exp()
    assert none is None and (joint - 1).abs().max() > 0.01
    torch.testing.assert_close(gain.view(16, 8, -1), joint.expand(-1, -1, second.storage.num_envs // 8))
    assert learner(run).storage.observations["shirt"].unique().tolist() == [0]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"league": {"latest": 0.5}}, "cannot play itself"),
        ({"scenario": soccer((1, 0)), "league": {"pool": 0.5}}, "no red robots"),
        ({"league": {"opponents": ["scripted", "absent.onnx"]}}, "opponents: cannot read the policy absent.onnx"),
        ({"scenario": soccer() | {"opponent_speed": 2}, "league": {"pool": 0.5}}, "as fast as itself"),
        ({"scenario": soccer(), "league": {"pool": 0.01}}, "too few"),
        ({"scenario": soccer(), "roles": ["keeper", "field"]}, "more roles"),
    ],
)
def test_a_league_that_cannot_be_played_is_refused(values, cause):
    with pytest.raises(RondoError, match=cause):
        trainer(**values)
