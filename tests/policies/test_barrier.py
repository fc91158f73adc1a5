import numpy as np
import pytest
import torch
from scipy.optimize import linprog, minimize

from rondo_core.rules import BLUE
from rondo_policies.adapters.barrier import project
from rondo_policies.adapters.planar import PlanarAdapter
from rondo_policies.config.priors import Priors
from rondo_policies.config.settings import BarrierSettings
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, by_robot
from rondo_sim.env.scenario import Scenario


@pytest.mark.parametrize("fastest", [0.22, 4])
def test_the_projection_solves_the_quadratic_programme(fastest):
    rng, cases = np.random.default_rng(0), 200
    angles, bounds = rng.uniform(-np.pi, np.pi, (6, cases)), rng.uniform(-0.04, 0.2, (6, cases))
    angles[1], angles[3] = angles[0] + np.pi, angles[2]  # Facing walls, and one thing behind another.
    wishes = rng.uniform(-fastest, fastest, (2, cases))
    inputs = (wishes, np.stack([np.cos(angles), np.sin(angles)]), bounds)
    answers = project(*(torch.tensor(values, dtype=torch.float32) for values in inputs)).T
    kinds = set()
    for wish, angle, bound, answer in zip(wishes.T, angles.T, bounds.T, answers, strict=True):
        normals, expected = np.stack([np.cos(angle), np.sin(angle)], 1), np.zeros(2)
        if (inside := linprog([0, 0], normals, bound, bounds=(-9, 9))).success:
            constraint = {"type": "ineq", "fun": lambda u, a=normals, b=bound: b - a @ u}
            expected = minimize(lambda u, w=wish: (u - w) @ (u - w), inside.x, constraints=constraint, tol=1e-12).x
        kinds.add(int((abs(bound - normals @ expected) < 1e-6).sum()) if inside.success else "empty")
        np.testing.assert_allclose(answer, expected, atol=1e-4)
    assert kinds | ({0} if fastest > 1 else set()) == {0, 1, 2, "empty"}


@pytest.mark.parametrize("enabled", [True, False])
@pytest.mark.parametrize("aim", ["teammates", "obstacles", "walls"])
def test_robots_that_try_to_crash_cannot(aim, enabled):
    env = Environment(Scenario.model_validate({"game": {"capture_radius": 0.01}}), 24, 0, Compute())
    adapter = PlanarAdapter(env.robot, BarrierSettings(enabled=enabled), Priors())
    least = np.inf
    for _ in range(120):
        readings = by_robot(env.readings(BLUE))
        charge, _ = adapter.command(torch.tensor([[1.0, 0.0]]), readings, focus=readings[aim][:, 0, :2])
        env.step(charge.unflatten(0, (24, 3)), torch.zeros(24, 1, 2))
        team, pillars = env.state.position[:, :3], env.state.obstacles
        gaps = {
            "teammates": (team - team.roll(1, 1)).abs() - 0.21,
            "obstacles": (team[..., None] - pillars[:, None]).abs() - 0.255,
            "walls": 1.395 - torch.view_as_real(team).abs(),
        }
        least = min(least, float(gaps[aim].min()))
    assert (least > 0.002) == enabled
