"""A team of a Burger and a Waffle, from training to the robots."""

import numpy as np
import pytest
import torch

from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile
from rondo_policies.league.round_robin import RoundRobin
from rondo_policies.policy import export
from rondo_policies.policy.trained import Trained
from rondo_replay.analysis.verification import verify
from rondo_replay.match.match import load_match
from rondo_ros.config.deployment import Deployment
from rondo_ros.config.options import Options
from rondo_sim.backends import Compute
from rondo_sim.env.scenario import Scenario
from rondo_sim.run.evaluation import evaluate
from rondo_sim.run.match import play
from tests.policies.runs import provenance, saved, soccer, train, trainer, weights, world

TEAM = ["turtlebot3", "turtlebot3-waffle"]
MIXED = soccer((2, 2), seconds=3) | {"bodies": {"blue": TEAM, "red": TEAM}}


def test_each_body_has_networks_of_its_own_and_both_learn_in_self_play(tmp_path):
    burger = saved(trainer(scenario=soccer()), tmp_path / "burger.pt")
    run = trainer(scenario=MIXED, warm_start=str(burger), league={"latest": 0.5})
    students, source = run.runners[0].policy.students, Trained.load(burger).policy.students[0]
    assert [torch.equal(weights(student.actor), weights(source.actor)) for student in students] == [True, True]
    run.iterate(0.5)
    assert len({float(weights(each.actor).sum()) for each in (*students, source)}) == 3


def test_a_warm_start_finds_each_bodys_networks_under_any_shirt(tmp_path):
    source = Trained.load(saved(trainer(scenario=MIXED), tmp_path / "mixed.pt"))
    swapped = soccer((2, 2)) | {"bodies": {"blue": TEAM[::-1]}}
    students = trainer(1, swapped, warm_start=str(source.path)).runners[0].policy.students
    for student, old in zip(students, source.policy.students[::-1], strict=True):
        assert torch.equal(weights(student), weights(old))


def test_a_team_of_one_body_starts_from_that_bodys_networks(tmp_path):
    source = Trained.load(saved(trainer(scenario=MIXED), tmp_path / "mixed.pt"))
    run = trainer(1, soccer() | {"robot": {"name": TEAM[1]}}, warm_start=str(source.path))
    assert torch.equal(weights(run.runners[0].policy.students[0]), weights(source.policy.students[1]))


def test_each_body_learns_only_from_its_own_old_rollouts(tmp_path):
    source = trainer(scenario=MIXED, folder=tmp_path, experience={"record": 1})
    source.iterate(0.9)
    saved(source, tmp_path / "checkpoint.pt")
    (waffles,) = tmp_path.glob("experience/*waffle*")
    waffles.unlink()
    with pytest.raises(RondoError, match="kept no rollouts of a blue turtlebot3-waffle"):
        trainer(scenario=MIXED, experience={"runs": [str(tmp_path)]})


def test_in_a_round_robin_each_policy_plays_the_side_that_has_its_body(tmp_path):
    unlike = soccer() | {"bodies": {"red": TEAM[1:]}}
    runs = {"burger": soccer(), "waffle": soccer() | {"robot": {"name": TEAM[1]}}}
    entrants = {name: Trained.load(saved(trainer(scenario=run), tmp_path / f"{name}.pt")) for name, run in runs.items()}
    assert RoundRobin(Scenario.model_validate(unlike), entrants).pairs == [("burger", "waffle")]


def test_a_team_cannot_play_itself_in_other_bodies():
    with pytest.raises(RondoError, match="has its own bodies"):
        trainer(scenario=soccer((2, 2)) | {"bodies": {"blue": TEAM}}, league={"latest": 0.5})


def test_the_barrier_keeps_unlike_teammates_apart(tmp_path):
    scenario = soccer((2, 0), seconds=15) | {"bodies": {"blue": TEAM}}
    rates = []
    for enabled in (True, False):  # Untrained, both head for the ball.
        run = trainer(scenario=scenario, barrier={"enabled": enabled}, priors={"approach": True})
        policy = Trained.load(saved(run, tmp_path / "run.pt"))
        rates.append(evaluate(world(run).scenario, policy, "none", 16, 0, Compute()).teammate_contact_rate)
    assert rates[0] == 0 and rates[1] > 0.25


@pytest.mark.slow
def test_one_file_drives_each_body_within_its_own_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "CHECK_STEPS", 20)
    run = trainer(scenario=MIXED, priors={"approach": True})
    train(run, 1)
    export.export(run.runners[0].policy, provenance(run), tmp_path / "team.onnx")
    file = PolicyFile(tmp_path / "team.onnx")

    play(world(run).scenario, file, file, 3, 0, Compute(), tmp_path / "match.mcap")
    match = load_match([tmp_path / "match.mcap"])
    assert [(robot.model, robot.radius) for robot in match.info.robots] == [(TEAM[0], 0.105), (TEAM[1], 0.22)] * 2
    burger, waffle = (max(abs(each.command[0]) for _, each in match.decisions[name]) for name in ("blue1", "blue2"))
    assert burger < 0.2097 and 0.22 < waffle < 0.2601
    assert verify(match, file).steps_mismatched == 0

    deployment = Deployment(Options(policy=str(file.path)))
    assert [deployment.hardware(name).profile.robot for name in ("blue1", "blue2")] == TEAM
    assert [deployment.lineup.spec(name).limits.high for name in ("blue1", "blue2")] == [(0.22, 2.84), (0.26, 1.82)]
    sent = [deployment.guard(name).limit(np.array([1.0, 0]), np.zeros(2), 0.1)[0] for name in ("blue1", "blue2")]
    assert sent == pytest.approx([0.2097, 0.26], abs=1e-4)

    with pytest.raises(RondoError, match="made for the robot 'turtlebot3-waffle' in this place"):
        evaluate(Scenario.model_validate(soccer((2, 2))), file, "scripted", 1, 0, Compute())
