"""A humanoid that plays from the camera in its head."""

import mujoco
import numpy as np
import pytest
import torch

from rondo_core.policy_file import PolicyFile
from rondo_policies.adapters.neck import in_the_head
from rondo_policies.config.settings import Training
from rondo_policies.perception.motion import EgoMotion
from rondo_policies.policy import export
from rondo_policies.policy.policy import Policy
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from tests.policies.runs import provenance, soccer, train, trainer, world
from tests.sim.test_vision import PERFECT, ball_centre

OP3 = soccer((1, 0)) | {"robot": {"name": "op3"}, "camera": PERFECT}


def posed(pan, tilt, lean=0.0):
    """The robot at the origin, and MuJoCo's own pose of the camera that the MJCF puts in its head."""
    env = Environment(Scenario.model_validate(OP3), 1, 0, Compute())
    model, qpos = env.simulation.scene.model, env.simulation.backend.qpos[0]
    qpos[:7] = qpos.new_tensor([0, 0, 0.253, np.cos(lean / 2), np.sin(lean / 2) * 0.6, np.sin(lean / 2) * 0.8, 0])
    for joint, angle in (("head_pan", pan), ("head_tilt", tilt)):
        qpos[model.joint(f"blue1/{joint}").qposadr[0]] = angle
    data = mujoco.MjData(model)
    data.qpos[:] = qpos.numpy()
    mujoco.mj_forward(model, data)
    return env, data


@pytest.mark.parametrize(
    ("pan", "tilt", "ball"), [(0, -0.3, 1.2 + 0.3j), (1.1, -0.7, 0.3 + 0.45j), (-0.8, -0.4, 1 - 0.7j)]
)
def test_the_ball_is_drawn_where_the_models_own_camera_has_it(pan, tilt, ball):
    env, data = posed(pan, tilt, lean=0.1)
    env.simulation.put_object("ball", env.fresh, torch.tensor([ball]), torch.tensor([0j]))
    env.follow_cameras(env.fresh)
    centre = env.simulation.poses()[0, 1, :3].numpy()
    right, up, back = (centre - data.cam_xpos[0]) @ data.cam_xmat[0].reshape(3, 3)
    focal = 15 / np.tan(np.radians(43.3 / 2))
    expected = [19.5 - focal * right / back, 14.5 + focal * up / back]
    assert ball_centre(env.seen(0)["image"][0, 0].numpy().astype(float)) == pytest.approx(expected, abs=0.4)


def test_the_level_frame_levels_the_cameras_axes():
    _, data = posed(0.9, -0.6, lean=0.2)
    up = in_the_head(torch.tensor(data.body("blue1/body_link").xmat[None, 6:]), torch.tensor([[0.9, -0.6]]).double())
    level = (
        EgoMotion(None, None, None, None, up).level()[0].numpy()
        @ data.body("blue1/head_tilt_link").xmat.reshape(3, 3).T
    )
    assert level[2] == pytest.approx([0, 0, 1], abs=1e-6)
    assert np.arctan2(level[0, 1], level[0, 0]) == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("ball", [0.25, 0.4 - 0.5j, 0.3 + 1j, 4 - 1j])
def test_the_gaze_prior_keeps_a_known_ball_in_view(ball):
    gaze, zero = (
        Policy(Scenario.model_validate(OP3), Training(priors={"gaze": True}), 0).adapter.gaze,
        torch.zeros(1, 2),
    )
    pan, tilt = gaze.angles(zero, torch.tensor([[ball.real, ball.imag]]), zero[:, :1], zero)[0].tolist()
    _, data = posed(pan, tilt)
    right, up, back = ([ball.real, ball.imag, 0.07] - data.cam_xpos[0]) @ data.cam_xmat[0].reshape(3, 3)
    assert abs(right) < -0.3 * back and abs(up) < -0.35 * back


def test_a_ball_under_the_picture_teaches_no_heat_map():
    encoder = Policy(Scenario.model_validate(OP3), Training(), 0).eyes.tracker.encoder
    heat = torch.full((1, 2, 300), 1 / 300, requires_grad=True)
    encoder.miss(heat, torch.eye(3)[None], torch.tensor([[[0.5, 0], [3.0, 0]]])).sum().backward()
    assert heat.grad[0].any(-1).tolist() == [False, True]


def test_it_trains_against_a_policy_that_has_no_head_to_turn():
    run = trainer(scenario=OP3 | {"teams": (1, 1)}, worlds=2, steps=8, league={"opponents": ["op3-soccer"]})
    before = world(run).state.position[:, 1].clone()
    train(run, 3)
    assert (world(run).state.position[:, 1] - before).abs().min() > 0.02


@pytest.mark.slow
def test_it_looks_ten_times_a_second_and_its_file_reads_no_position(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "CHECK_STEPS", 12)
    run, drawn = trainer(scenario=OP3, worlds=4, steps=8), []
    renderer = world(run).cameras.renderer
    draw = renderer.draw
    monkeypatch.setattr(renderer, "draw", lambda views: drawn.append(1) or draw(views))
    assert "sight/ball" in train(run, 1) and len(drawn) == 2
    export.export(run.runners[0].policy, provenance(run), tmp_path / "p.onnx")
    readings = [signal.name for signal in PolicyFile(tmp_path / "p.onnx").spec.readings]
    assert readings == ["image", "joint_angles", "gyro", "accelerometer", "last_command", "side"]
