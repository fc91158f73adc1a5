import shutil

import numpy as np
import pytest
import torch

from rondo_core.errors import RondoError
from rondo_core.log.reader import read_log
from rondo_core.rules import BLUE, RED
from rondo_policies.algorithms.experience import v_trace
from rondo_policies.algorithms.team_ppo import SETTLING_UPDATES
from rondo_policies.training.logged import LoggedMoments
from rondo_sim.backends import Compute
from rondo_sim.env.environment import by_robot
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.lineup import steering
from rondo_sim.run.match import play
from tests.policies.runs import learner, saved, soccer, train, trainer, weights, world


def test_a_warm_start_plays_as_its_source_in_a_larger_team_and_holds_still_while_the_teacher_settles(tmp_path):
    source = trainer(1, soccer(), barrier={"enabled": False})
    train(source, 2)
    saved(source, tmp_path / "checkpoint.pt")
    run = trainer(scenario=soccer((3, 2)), warm_start=str(tmp_path), barrier={"enabled": False}, steps=4)
    mismatch = [run.iterate(0)["loss/imitation"] for _ in range(SETTLING_UPDATES)]
    assert mismatch[-1] < mismatch[0] / 4

    readings, memory = by_robot(world(run).readings(BLUE)), torch.zeros(24, 50)
    alone = readings | {"teammates": readings["teammates"][:, :0]}
    torch.testing.assert_close(run.runners[0].policy(readings, memory), source.runners[0].policy(alone, memory))
    assert list(run.earlier.values()) == [(2, source.samples)]
    run.iterate(0)
    assert not weights(run.runners[0].policy).equal(weights(source.runners[0].policy))


def test_the_first_policy_gradient_after_copying_takes_a_small_step(tmp_path):
    source = str(saved(trainer(1), tmp_path / "source.pt"))
    copying = {"warm_start": source, "kickstart": {"teachers": [source], "copy_first": 0.5}}
    run = trainer(exploration=0.05, steps=4, **copying)
    train(run, 10)
    assert 0 < run.iterate(0.6)["loss/kl"] < run.settings.kl / 10


def test_a_resumed_warm_start_goes_on_at_its_learning_rate(tmp_path):
    settings = {"warm_start": str(saved(trainer(1), tmp_path / "source.pt")), "steps": 4}
    run = trainer(**settings)
    run.iterate(0.5)
    state = run.state()
    state["camps"][0]["learners"][0]["optimizer_state_dict"]["param_groups"][0]["lr"] = 7e-4
    again = trainer(state=state, **settings)
    again.runners[0].play(0.5)
    assert learner(again).learning_rate == 7e-4


def test_a_warm_start_from_other_networks_says_which_it_needs(tmp_path):
    path = saved(trainer(network={"memory": 7}), tmp_path / "narrow.pt")
    with pytest.raises(RondoError, match='"memory":7'):
        trainer(warm_start=str(path))
    with pytest.raises(RondoError, match="plays pursuit, not soccer"):
        trainer(scenario=soccer(), warm_start=str(path))


def test_kickstarting_draws_the_learner_to_its_teachers_mean_until_it_has_faded(tmp_path):
    paths = []
    for index, action in enumerate([(-1.0, 1.0), (0.0, 1.0)]):
        teacher = trainer(index, soccer(), network={"hidden": [8], "memory": 4})
        layer = learner(teacher).actor.student.actor[-1]
        layer.weight.data.zero_(), layer.bias.data.copy_(torch.tensor(action))
        paths.append(str(saved(teacher, tmp_path / f"{index}.pt")))
    run = trainer(scenario=soccer(), kickstart={"teachers": paths, "weight": 5}, kl=1)
    train(run, 8)
    assert learner(run).actor.distribution.mean.mean((0, 1)).tolist() == pytest.approx([-0.5, 1], abs=0.15)

    learned = []
    for teachers in (paths, []):
        run = trainer(scenario=soccer(), kickstart={"teachers": teachers, "fade": 0.5})
        run.iterate(0.5)
        learned.append(weights(learner(run).actor))
    assert torch.equal(*learned)


def test_the_scripted_teachers_advice_gives_the_scripted_commands():
    run = trainer(scenario=soccer(seconds=9), league={"latest": 0.5}, barrier={"enabled": False}, steps=2)
    team, env, mirrored = run.runners[0].env, world(run), run.runners[0].matchmaker.mirrored
    env.steps.zero_()
    players = [steering("scripted", env, side) for side in (BLUE, RED)]
    for _ in range(60):
        blue, red = (player.act() for player in players)
        team.step(team.scripted_actions())
        given = torch.cat([env.readings(BLUE)["last_command"], env.readings(RED)["last_command"][mirrored]])
        expected = torch.cat([blue, red[mirrored]])
        moving = expected[..., 0].abs() > 0.02
        torch.testing.assert_close(given[moving], expected[moving], atol=0.01, rtol=0.02)
    assert train(trainer(scenario=soccer(), kickstart={"teachers": ["scripted"]}), 1)["loss/kl"] > 0


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "my match.mcap"
    play(Scenario.model_validate(soccer(seconds=9)), "scripted", "random", 9, 0, Compute(), path)
    return path


def test_logged_moments_are_states_that_the_match_passed_through(log):
    poses, moments = read_log(log).poses, LoggedMoments([str(log)], world(trainer(scenario=soccer()))).draw(50)
    track = np.stack([poses[name][:, 1] + 1j * poses[name][:, 2] for name in ("blue1", "red1", "ball")], 1)
    steps = abs(moments.position.numpy()[:, None] - track).max(-1).argmin(1)
    assert len(set(steps)) > 8
    np.testing.assert_allclose(moments.position, track[steps], atol=1e-5)
    np.testing.assert_allclose(moments.heading[:, 0], np.exp(1j * poses["blue1"][steps, 3]), atol=1e-5)
    np.testing.assert_allclose(moments.velocity, (track[steps] - track[steps - 2]) / 0.2, atol=1e-4)


def test_episodes_from_a_log_are_cut_short_and_never_scored(log):
    starts = {"logs": [str(log)], "share": 1, "seconds": 0.4}
    run = trainer(scenario=soccer(), logged_starts=starts)
    train(run, 2)
    games = sum(map(sum, run.results.pairs.values()))
    train(run, 2)
    assert world(run).steps.min() >= 6 and sum(map(sum, run.results.pairs.values())) == games
    with pytest.raises(RondoError, match=r"has teams \[1, 1\], and the recipe \[2, 2\]"):
        trainer(scenario=soccer((2, 2)), logged_starts=starts)


def test_v_trace_finds_the_value_of_a_policy_other_than_the_one_that_played():
    """One state; the first action pays 1. Cutting ratios off at 1 evaluates the policy ∝ min(target, behaviour)."""
    generator, discount = torch.Generator().manual_seed(0), 0.5
    behaviour, target = torch.tensor([0.2, 0.8]), torch.tensor([0.9, 0.1])
    actions = torch.multinomial(behaviour, 8 * 20_000, replacement=True, generator=generator).view(8, -1)
    rewards, weights, value = (actions == 0).float(), (target / behaviour).clamp(max=1)[actions], 0.0
    for _ in range(40):
        values = torch.full((9, 20_000), value)
        value = float(v_trace(rewards, values, torch.full_like(rewards, discount), weights)[0].mean())
    assert value == pytest.approx(0.2 / (0.2 + 0.1) / (1 - discount), rel=0.02)


def test_kept_rollouts_are_learned_from_and_a_damaged_one_is_skipped(tmp_path, caplog):
    source = trainer(1, soccer(), tmp_path, experience={"record": 2})
    for progress in (0, 0.3, 0.6, 0.9):
        source.iterate(progress)
    saved(source, tmp_path / "checkpoint.pt")
    first, _ = sorted((tmp_path / "experience").iterdir())
    first.write_bytes(b"")
    learned = []
    for weight in (1e-9, 1):
        run = trainer(scenario=soccer(), experience={"runs": [str(tmp_path)], "weight": weight})
        train(run, 4)
        learned.append(weights(learner(run).actor))
    assert learned[1].isfinite().all() and (learned[0] - learned[1]).abs().max() > 1e-3
    assert f"{first.name} is damaged" in caplog.text
    with pytest.raises(RondoError, match="not from this game with these teams"):
        trainer(scenario=soccer((2, 1)), experience={"runs": [str(tmp_path)]})


def test_a_run_resumes_after_what_it_reused_is_gone(tmp_path, log, caplog):
    source, copy = str(saved(trainer(1, soccer()), tmp_path / "old.pt")), shutil.copy(log, tmp_path / "old.mcap")
    reused = {"kickstart": {"teachers": [source]}, "logged_starts": {"logs": [str(copy)]}, "warm_start": source}
    run = trainer(scenario=soccer(), **reused)
    train(run, 1)
    for path in tmp_path.iterdir():
        path.unlink()
    again = trainer(scenario=soccer(), state=run.state(), **reused)
    train(again, 1)
    assert again.samples == 2 * run.samples and "old.pt" in caplog.text and "old.mcap" in caplog.text


def test_copying_goes_on_past_the_fade_of_the_teachers_pull(tmp_path):
    source = str(saved(trainer(1), tmp_path / "source.pt"))
    copied = []
    for fade in (0.3, 1):
        run = trainer(steps=4, kickstart={"teachers": [source], "copy_first": 0.5, "fade": fade})
        run.iterate(0.4)
        copied.append(weights(run.runners[0].policy))
    torch.testing.assert_close(*copied)
