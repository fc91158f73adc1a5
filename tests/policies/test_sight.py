from types import SimpleNamespace

import numpy as np
import pytest
import torch

from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile
from rondo_launch.recipes.recipe import Recipe
from rondo_policies.adapters.priors.facing import facing
from rondo_policies.config.priors import Facing
from rondo_policies.league import round_robin
from rondo_policies.perception.landmarks import UNCERTAINTY
from rondo_policies.perception.tracker import Belief
from rondo_policies.policy import export
from rondo_policies.policy.trained import Trained
from rondo_sim.backends import Compute
from rondo_sim.env.environment import by_robot
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.lineup import name_of
from rondo_sim.run.evaluation import evaluate
from tests.policies.runs import provenance, saved, soccer, train, trainer, weights, world

SOCCER = soccer(seconds=3) | {"camera": {}}
PURSUIT = {"camera": {}}


def eyes(run):
    return run.runners[0].policy.eyes


@pytest.mark.parametrize("scenario", [SOCCER, {"teams": [2, 1], "arena": {"obstacles": 1, "size": [3, 2]}} | PURSUIT])
def test_true_landmarks_give_back_the_readings_of_motion_capture(scenario):
    run = trainer(scenario=scenario)
    truth, landmarks = by_robot(world(run).truth(0)), eyes(run).landmarks
    position, velocity, there = landmarks.truth(truth).split([2, 2, 1], -1)
    readings = landmarks.readings(Belief(position, velocity, 1e-3 * there))
    for name, values in readings.items():
        if name != UNCERTAINTY and truth[name].shape[1]:
            torch.testing.assert_close(values, truth[name], atol=2e-3, rtol=0)


def test_odometry_carries_a_landmark_that_is_out_of_sight():
    tracker = eyes(trainer(scenario=SOCCER)).tracker.requires_grad_(False)
    tracker.encoder.head[-1].bias[5::6] = 100  # No frame is trusted.
    tracker.tuning.bias.zero_()
    tracker.tuning.bias[0::6], tracker.tuning.bias[1::6] = -100, 100
    state = torch.zeros(1, tracker.state_size)
    state[0, :5] = torch.tensor([1.0, 0.5, 0, 0, 5])
    twists = torch.tensor([0.2, 0, 0.5, 0, 0, 0, 0, 0, 0, 0, 1]).expand(30, 1, -1)
    states, _ = tracker(torch.zeros(30, 1, 30, 40, 3, dtype=torch.uint8), twists, state, torch.ones(30))
    heading = np.exp(1.5j)
    expected = (1 + 0.5j - 0.4j * (1 - heading)) / heading  # After 3 s on a circle of 0.4 m.
    assert complex(*tracker.belief(states[-1]).position[0, 0]) == pytest.approx(expected, abs=0.02)


def test_a_robot_drives_at_its_focus_camera_first_and_leaves_it_backwards():
    drive = world(trainer(scenario=SOCCER)).robot.drive
    for course, ends_facing in ((1, 1), (-1, -1)):
        heading = torch.exp(1j * torch.linspace(-3, 3, 13))
        for _ in range(40):
            focus = torch.view_as_real(heading.conj().resolve_conj())
            speed, turn = drive.steer(facing(0.22 * course * focus, focus, Facing())).unbind(-1)
            heading = heading * torch.exp(0.1j * turn)
        assert (heading.real > 0.99).all() and (ends_facing * speed > 0.2).all()


def test_only_the_students_worlds_are_rendered(monkeypatch):
    run, drawn = trainer(scenario=PURSUIT, student_share=0.25, steps=4), []
    renderer = world(run).cameras.renderer
    draw = renderer.draw
    monkeypatch.setattr(renderer, "draw", lambda views: drawn.append(len(views.room)) or draw(views))
    train(run, 1)
    assert drawn == [2 * 3] * 4
    uncertainties = run.runners[0].env.get_observations()[UNCERTAINTY]
    assert (uncertainties[:6] > 0).all() and (uncertainties[6:] == 0).all()


def test_the_tracker_learns_where_the_ball_is():
    run = trainer(
        scenario=SOCCER, worlds=32, steps=8, scheme="student-only", epochs=1, minibatches=1, sight={"batch": 64}
    )
    errors = [train(run, 1)["sight/ball"] for _ in range(20)]
    assert np.mean(errors[-4:]) < 0.6 * np.mean(errors[:2])


def test_a_run_resumes_and_warm_starts_with_its_tracker(tmp_path):
    run = trainer(scenario=SOCCER, steps=4)
    train(run, 1)
    path = saved(run, tmp_path / "seeing.pt")
    for later in (trainer(1, SOCCER, state=run.state(), steps=4), trainer(1, SOCCER, warm_start=str(path))):
        for own, old in zip(eyes(later).parameters(), eyes(run).parameters(), strict=True):
            assert torch.equal(own, old)
    blind = saved(trainer(scenario=soccer()), tmp_path / "blind.pt")
    actor = trainer(1, SOCCER, warm_start=str(blind)).runners[0].policy.students[0].actor
    assert torch.equal(weights(actor), weights(Trained.load(blind).policy.students[0].actor))


@pytest.mark.slow
def test_the_file_reads_frames_and_its_own_motion_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "CHECK_STEPS", 40)
    run = trainer(scenario=SOCCER, steps=4)
    train(run, 1)
    assert export.export(run.runners[0].policy, provenance(run), tmp_path / "p.onnx") < 1e-4
    file = PolicyFile(tmp_path / "p.onnx")
    inputs = [(signal.name, signal.dtype) for signal in file.spec.readings]
    assert inputs == [("image", "uint8"), ("odometry", "float32"), ("last_command", "float32"), ("side", "float32")]
    assert file.spec.camera.size == (40, 30) and file.spec.camera.lens.width == 640

    scenario = world(run).scenario
    scores = [evaluate(scenario, policy, "scripted", 2, 0, Compute()) for policy in (file, Trained.load(file.path))]
    assert scores[0].mean_seconds == scores[1].mean_seconds
    assert scores[0].figures == pytest.approx(scores[1].figures, abs=0.01)
    with pytest.raises(RondoError, match="from a camera"):
        evaluate(Scenario.model_validate(soccer()), file, "scripted", 1, 0, Compute())
    assert evaluate(scenario, file, file, 2, 0, Compute()).episodes == 2


def test_a_policy_that_trained_on_one_side_is_refused_the_other(tmp_path):
    run = trainer(scenario=SOCCER, steps=4, sight={"either_side": False})
    assert not world(run).cameras.scenery.looks.swapped.any()
    with pytest.raises(RondoError, match="plays blue from a camera, not red"):
        evaluate(world(run).scenario, "scripted", Trained.load(saved(run, tmp_path / "blue.pt")), 1, 0, Compute())


def test_an_opponent_of_one_side_is_never_shown_the_other(tmp_path):
    blue = saved(trainer(scenario=SOCCER, sight={"either_side": False}), tmp_path / "blue.pt")
    run = trainer(scenario=SOCCER | {"team": "red"}, worlds=64, league={"opponents": [str(blue), "scripted"]})
    shown, matchmaker = world(run).side_shown(0).flatten(1).any(1).tolist(), run.runners[0].matchmaker
    swapped = {matchmaker.opponent_of(index, 0) for index in range(64) if shown[index]}
    assert swapped == {"scripted"}


def test_a_league_rates_a_camera_once_and_gives_it_its_own_lens_on_either_side(tmp_path, monkeypatch):
    small = SOCCER | {"camera": {"size": [24, 16]}}
    runs = {"small": trainer(scenario=small), "blue": trainer(scenario=SOCCER, sight={"either_side": False})}
    entrants = {name: Trained.load(saved(run, tmp_path / f"{name}.pt")) for name, run in runs.items()}
    played = []

    def blue_wins(scenario, blue, red, episodes, *_):
        played.append((name_of(blue), name_of(red), episodes, scenario.camera.size))
        return SimpleNamespace(episodes=episodes, win_rate=1, draw_rate=0, loss_rate=0, diverged_episodes=0)

    monkeypatch.setattr(round_robin, "evaluate", blue_wins)
    league = round_robin.RoundRobin(Scenario.model_validate(SOCCER), entrants | {"random": "random"})
    standings = league.play(5, 0, Compute(), print)
    assert played == [
        ("blue.pt", "small.pt", 5, (40, 30)),
        ("small.pt", "random", 3, (24, 16)),
        ("random", "small.pt", 2, (40, 30)),
        ("blue.pt", "random", 5, (40, 30)),
    ]
    assert standings.rows == standings.columns == ["small", "blue", "random"]
    assert standings.record("small", "random") == [3, 0, 2] and standings.record("small", "blue") == [0, 0, 5]


def test_red_reads_the_trackers_landmarks_as_motion_capture_would_give_them():
    run = trainer(scenario=SOCCER | {"teams": (2, 2)}, steps=4)
    env, landmarks = world(run), eyes(run).landmarks
    blues, reds = (landmarks.truth(by_robot(env.truth(team))) for team in (0, 1))
    ends = env.scenario.area.goal_ends * torch.tensor([1, -1])
    for team, truth in enumerate((blues, reds)):
        named = landmarks.as_side(truth, torch.full((len(truth), 2), float(team)))
        place, heading = (each[:, env.teams[team]].reshape(-1, 1) for each in (env.state.position, env.state.heading))
        found = place + heading * torch.view_as_complex(named[..., :2].contiguous())
        assert (found[:, :2] - ends).abs().max() < 1e-4
        for name, robots in (("teammates", env.teams[0]), ("opponents", env.teams[1])):
            real = env.state.position[:, robots].repeat_interleave(2, 0)
            assert (found[:, landmarks.names.index(name), None] - real).abs().amin(1).max() < 1e-4


@pytest.mark.parametrize("kind", ["tracker", "pixels"])
def test_a_camera_plays_its_latest_self_and_only_those_worlds_are_drawn_for_red(kind, monkeypatch):
    run, drawn = trainer(scenario=SOCCER, steps=4, league={"latest": 0.25}, sight={"kind": kind}), []
    renderer = world(run).rig(1).renderer
    draw = renderer.draw
    monkeypatch.setattr(renderer, "draw", lambda views: drawn.append(views.viewer.tolist()) or draw(views))
    train(run, 1)
    assert drawn == [[1] * (world(run).worlds // 4)] * 4


def test_a_recipe_of_version_1_keeps_to_one_side_and_to_its_name_in_a_sweep():
    old, new = (Recipe.model_validate(SOCCER | {"format_version": version}) for version in (1, 2))
    assert new.training.sight.either_side and not old.training.sight.either_side
    assert '"sight":{"learning_rate":0.002,"batch":256,"epochs":1}' in old.identity
