"""One network from pixels to the command."""

import numpy as np
import pytest
import torch

from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile
from rondo_policies.networks.memory import TurningGRU
from rondo_policies.perception.percept import PERCEPT, TRUE_PERCEPT, Percept
from rondo_policies.policy import export
from rondo_policies.policy.trained import Trained
from rondo_policies.policy.view import TeamView
from rondo_sim.env.environment import by_robot
from tests.policies.kinds import small_run
from tests.policies.runs import learner, provenance, saved, soccer, train, trainer, weights, world

SOCCER = soccer(seconds=3) | {"camera": {}}
PIXELS = {"kind": "pixels", "batch": 8, "memory": 16}
BODIES = {
    "pixels": ["odometry", "last_command"],
    "pixels on legs": ["joint_angles", "gyro", "accelerometer", "last_command"],
}


def sight(run):
    return run.runners[0].policy.students[0].sight


def test_a_new_memory_turns_a_point_against_the_robots_own_turn():
    memory = TurningGRU(6, 8, 4, turn_rate=2.0, period=0.1)
    with torch.no_grad():
        memory.from_input.bias[8:12] = 30  # It takes in nothing new.
    inputs, state = torch.zeros(5, 1, 6), torch.zeros(1, 8)
    inputs[..., 2], state[0, 0] = 0.5, 1
    _, after = memory(inputs, state, torch.ones(5, 1, 1))
    assert complex(after[0, 0].item(), after[0, 4].item()) == pytest.approx(np.exp(-0.5j), abs=1e-5)
    assert not memory(inputs, state, torch.zeros(5, 1, 1))[1].abs().max() > 1e-6


def test_only_the_students_worlds_have_frames_and_the_rest_see_nothing_out_of_view():
    run = trainer(scenario=SOCCER, worlds=64, steps=4, student_share=0.25, sight=PIXELS)
    train(run, 1)
    seen, ball = run.runners[0].env.get_observations(), by_robot(world(run).truth(0))["ball"][:, 0]
    drawn = learner(run).storage.observations["image"].flatten(2).any(2)
    assert drawn.tolist() == [[True] * 64] + [[True] * 16 + [False] * 48] * 3, "but for one still of each"
    bearings, noticed = torch.atan2(ball[:, 1], ball[:, 0]).abs(), Percept.unpack(seen[PERCEPT]).seen[:, -1, 0]
    assert not noticed[bearings > 0.9].any() and noticed[bearings < 0.3].mean() > 0.5


def test_the_policy_gradient_alone_reaches_the_first_convolution():
    run = trainer(scenario=SOCCER, steps=4, imitation=0, minibatches=1, sight=PIXELS)
    train(run, 1)
    assert sight(run).encoder.local[0].weight.grad.abs().max() > 0


@pytest.mark.slow
def test_the_encoder_learns_the_bearing_of_the_ball():
    run = trainer(scenario=SOCCER, worlds=64, steps=4, student_share=0.9, sight=PIXELS | {"batch": 64})
    train(run, 25)
    seen = run.runners[0].env.get_observations()[:57]
    truth, (percept, _) = Percept.unpack(seen[TRUE_PERCEPT]), sight(run).look(seen)
    in_view = truth.seen[:, -1, 0] > 0
    assert (percept.ray - truth.ray)[in_view, -1].norm(dim=-1).median() < 0.05
    assert ((percept.seen[:, -1, 0] > 0.5) == in_view).float().mean() > 0.85


def test_a_run_resumes_with_its_encoders_optimiser_and_warm_starts_another(tmp_path):
    run = trainer(scenario=SOCCER, steps=4, sight=PIXELS)
    train(run, 1)
    path = saved(run, tmp_path / "seeing.pt")
    resumed = trainer(1, SOCCER, state=run.state(), steps=4, sight=PIXELS)
    pair = trainer(1, SOCCER | {"teams": (2, 2)}, warm_start=str(path), sight=PIXELS)
    assert torch.equal(weights(sight(resumed)), weights(sight(run)))
    assert torch.equal(weights(sight(pair)), weights(sight(run)))
    resumed.iterate(0.9)
    optimiser = learner(resumed).save()["encoder_optimizer"]
    assert optimiser["state"][0]["step"] == 16 and optimiser["param_groups"][0]["lr"] == pytest.approx(4e-4)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"warm_start": "soccer-1v1"}, "not a pixel policy"),
        ({"kickstart": {"teachers": ["soccer-1v1"]}}, "taught only by code"),
        ({"priors": {"gaze": True}}, "has no priors"),
    ],
)
def test_what_does_not_fit_a_pixel_policy_is_refused(settings, message):
    with pytest.raises(RondoError, match=message):
        trainer(scenario=SOCCER, sight=PIXELS, **settings)


@torch.no_grad()
def test_on_legs_its_teachers_advice_moves_it_as_the_teacher_would_move():
    [runner] = small_run("pixels on legs", "training.kickstart.teachers=[]").runners
    env, teacher, adapter = runner.env, Trained.load("op3-soccer").policy, runner.policy.adapter
    own, state = TeamView(env.env, 0, teacher), torch.zeros(env.num_envs, teacher.state_size)
    legs = [index for index, name in enumerate(env.env.robot.drive.names) if "head" not in name]
    for _ in range(30):
        parts = env.get_observations()
        action, state = teacher.act(own.parts, state, parts["keep"])
        expected = own.commands(action)
        env.step(adapter.advice(action, parts))
        own.observe()
        torch.testing.assert_close(env.env.commands[:, :1, legs], expected[..., legs], atol=0.02, rtol=0)


@pytest.mark.parametrize(("fixed", "expected"), [("null", [0.296, -0.391]), ("[0.1, -0.5]", [0.1, -0.5])])
@torch.no_grad()
def test_the_head_goes_where_the_action_says_unless_it_is_fixed(fixed, expected):
    [runner] = small_run("pixels on legs", f"training.sight.fixed_head={fixed}").runners
    env, actions = runner.env, torch.zeros(runner.env.num_envs, runner.env.num_actions)
    actions[:, -2:] = torch.tensor([0.3, -0.4])
    for _ in range(20):
        env.step(actions)
    head = [env.env.robot.drive.names.index(name) for name in ("head_pan", "head_tilt")]
    assert env.env.commands[:, 0, head].median(0).values.tolist() == pytest.approx(expected, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("kind", BODIES)
def test_the_file_reads_the_frame_the_body_and_the_side(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "CHECK_STEPS", 20)
    run = small_run(kind)
    train(run, 1)
    assert export.export(run.runners[0].policy, provenance(run), tmp_path / "p.onnx") < 1e-4
    spec = PolicyFile(tmp_path / "p.onnx").spec
    assert [signal.name for signal in spec.readings] == ["image", *BODIES[kind], "side"] and spec.can_play("red")


def test_a_policy_of_one_side_trains_on_the_side_that_its_file_assumes():
    run = trainer(scenario=SOCCER | {"team": "red"}, steps=4, sight=PIXELS | {"either_side": False})
    assert not run.runners[0].env.get_observations()["side"].any()


def test_a_policy_of_either_side_is_told_both_in_training():
    run = trainer(scenario=SOCCER, worlds=32, steps=4, sight=PIXELS)
    assert run.runners[0].env.get_observations()["side"].unique().tolist() == [0, 1]
