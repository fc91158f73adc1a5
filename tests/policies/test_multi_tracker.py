import numpy as np
import pytest
import torch

from rondo_core.camera import IMAGE
from rondo_core.policy_file import PolicyFile
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.perception.landmarks import ENDS, UNCERTAINTY
from rondo_policies.perception.motion import EgoMotion
from rondo_policies.perception.object_detector import FOUND, Detections
from rondo_policies.perception.simulated_detector import SimulatedDetector, true_ends
from rondo_policies.perception.tracker import WIDEST, Belief
from rondo_policies.policy import export
from rondo_policies.policy.trained import Trained
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, by_robot
from rondo_sim.run.evaluation import evaluate
from rondo_sim.sensors.camera.detector import Detector
from tests.policies.kinds import small_run
from tests.policies.runs import provenance, saved, soccer, train, trainer, weights, world

SIGHT = {"kind": "multi-tracker"}
PURSUIT = {"camera": {"rooms": ["plain"]}}
AT_REST = torch.tensor([[0.0] * 10 + [1]])


def eyes(run):
    return run.runners[0].policy.eyes


def test_true_landmarks_give_back_every_member_that_motion_capture_has():
    run = trainer(scenario=PURSUIT, sight=SIGHT)
    truth, landmarks = by_robot(world(run).truth(0)), eyes(run).landmarks
    position, velocity, there = landmarks.truth(truth).split([2, 2, 1], -1)
    readings = landmarks.readings(Belief(position, velocity, 1e-3 * there))
    for name in ("teammates", "opponents", "obstacles"):
        assert readings[name].shape == truth[name].shape
        assert (truth[name][:, :, None] - readings[name][:, None]).abs().amax(-1).amin(-1).max() < 2e-3


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1], [1, 2, 0]])
def test_each_obstacle_keeps_its_track_in_whatever_order_they_are_found_and_while_one_is_hidden(order):
    tracker = eyes(run := trainer(scenario=PURSUIT, sight=SIGHT)).tracker.requires_grad_(False)
    tracker.tuning.bias.zero_()[3::6] = -100  # Nothing is taken to move.
    slots, count = eyes(run).landmarks.slots["obstacles"], len(eyes(run).landmarks.names)
    places = torch.tensor([[1.0, 0.5], [0.6, -0.4], [1.5, 0]])
    points, spreads = torch.zeros(1, count, 2), torch.full((1, count, 1), WIDEST)
    points[0, slots], spreads[0, slots] = places, 0.02
    state = tracker.take_in(points, spreads, AT_REST, torch.zeros(1, tracker.state_size))

    points[0, slots] = torch.cat([places[:2] + 0.03, torch.zeros(1, 2)])[order]
    spreads[0, slots, 0] = torch.tensor([0.02, 0.02, WIDEST])[order]
    for _ in range(3):
        state = tracker.take_in(points, spreads, AT_REST, state)
    expected = places + torch.tensor([[0.03], [0.03], [0]])
    torch.testing.assert_close(tracker.belief(state).position[0, slots], expected, atol=0.02, rtol=0)


@pytest.mark.parametrize("pitch", [0, 0.3])
def test_a_detection_is_measured_where_its_thing_stands(pitch):
    still = {"mount_offset": 0, "mount_angle": 0}
    run = trainer(scenario={"camera": {"rooms": ["plain"], "pitch": pitch, **still}}, sight=SIGHT, worlds=32)
    env, landmarks = world(run), eyes(run).landmarks
    bodies, truth = Detector(env.rig(0), 0).bodies(), landmarks.truth(by_robot(env.truth(0)))
    things = len(landmarks.names) - ENDS
    ones, evader = torch.ones(len(truth), things, 1), bodies.point[:, 3:4].expand(-1, things, -1)
    found = Detections(ones, evader, ones / 10, true_ends(bodies.centre, bodies.forwards, landmarks.end), ones[:, :1])
    points, _ = eyes(run).tracker.measure(found, AT_REST.expand(len(truth), -1))
    torch.testing.assert_close(points[:, :ENDS], truth[:, :ENDS, :2], atol=0.02, rtol=0)
    real = env.state.position[:, 3:4] - env.state.position[:, :3]
    real = torch.view_as_real((real * env.state.heading[:, :3].conj()).flatten())
    torch.testing.assert_close(points[:, ENDS], real, atol=0.02, rtol=0)


def test_the_shipped_detector_finds_the_evader_as_often_and_as_well_as_the_simulated_one():
    policy = Trained.load("pursuit-vision").policy
    env = Environment(load_recipe("pursuit-vision"), 128, 5, Compute("planar"), rewarded=False)
    bodies, detector = Detector(env.rig(0), 0).bodies(), policy.eyes.tracker.detector
    frames, slot = env.seen(0)[IMAGE].flatten(0, 1), policy.eyes.landmarks.slots["opponents"].start - ENDS
    with torch.no_grad():
        real = detector(frames, EgoMotion.unpack(AT_REST.expand(len(frames), -1)).level(), None)
    simulated = SimulatedDetector(bodies, detector.peaks, policy.eyes.landmarks.end, env.rig(0).lens.fx, 0.1)
    shown, point = bodies.shown[:, 1, 3], bodies.point[:, 3]
    figures = []
    for found in (real, simulated(bodies, torch.ones(len(frames), 1))):
        seen = found.likelihood[:, slot, 0] > FOUND
        assert seen[~shown].float().mean() < 0.1
        figures.append([seen[shown].float().mean(), (found.point[:, slot] - point)[seen & shown].norm(dim=-1).median()])
    (rate, error), (simulated_rate, simulated_error) = torch.tensor(figures).tolist()
    assert rate > 0.75 and rate == pytest.approx(simulated_rate, abs=0.15)
    assert error < 0.2 and 0.5 < error / simulated_error < 2


def test_every_world_acts_on_a_belief_and_only_the_students_are_drawn_at_each_step(monkeypatch):
    run, drawn = trainer(scenario=PURSUIT, sight=SIGHT, worlds=16, student_share=0.125, steps=4), []
    renderer = world(run).cameras.renderer
    draw = renderer.draw
    monkeypatch.setattr(renderer, "draw", lambda views: drawn.append(len(views.room)) or draw(views))
    train(run, 1)
    assert drawn == [2 * 3] * 4 + [4 * 3]
    assert (run.runners[0].env.get_observations()[UNCERTAINTY] > 0).all()


def test_the_detector_and_the_filter_both_learn():
    run = trainer(scenario=PURSUIT, sight=SIGHT | {"batch": 32}, worlds=32, steps=8, epochs=1, minibatches=1)
    tuning, curves = weights(eyes(run).tracker.tuning), [train(run, 1) for _ in range(12)]
    for name in ("detector/heat", "detector/places"):
        assert np.mean([each[name] for each in curves[-3:]]) < 0.7 * curves[0][name]
    assert not torch.equal(tuning, weights(eyes(run).tracker.tuning))


def test_a_warm_start_takes_a_tracker_of_its_own_kind_and_from_another_only_the_actor(tmp_path):
    run = trainer(scenario=PURSUIT, sight=SIGHT, steps=4)
    train(run, 1)
    path = str(saved(run, tmp_path / "several.pt"))
    assert torch.equal(weights(eyes(trainer(1, PURSUIT, warm_start=path, sight=SIGHT))), weights(eyes(run)))
    actors = [each.runners[0].policy.students[0].actor for each in (run, trainer(1, PURSUIT, warm_start=path))]
    assert torch.equal(*map(weights, actors))


@pytest.mark.parametrize("kind", ["own game with a camera", "head camera"])
def test_it_trains_wherever_a_tracker_does(kind):
    run = small_run(kind, "training.sight.kind=multi-tracker")
    assert np.isfinite(list(train(run, 2).values())).all()


@pytest.mark.slow
def test_the_file_plays_either_side_as_the_networks_do(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "CHECK_STEPS", 40)
    run = trainer(scenario=soccer((3, 3), seconds=3) | PURSUIT, sight=SIGHT, steps=4)
    train(run, 1)
    assert export.export(run.runners[0].policy, provenance(run), tmp_path / "p.onnx") < 1e-4
    file = PolicyFile(tmp_path / "p.onnx")
    assert [signal.name for signal in file.spec.readings] == ["image", "odometry", "last_command", "side"]
    assert evaluate(world(run).scenario, file, file, 2, 0, Compute()).episodes == 2
