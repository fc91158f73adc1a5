"""Rollouts and updates as a GPU would run them: they never wait for the host, and their replays do what they do."""

from contextlib import contextmanager
from pathlib import Path

import pytest
import torch

from rondo_core.errors import RondoError
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.common.captured import Captured
from rondo_policies.training.trainer import Trainer
from rondo_sim.backends import Compute
from rondo_sim.common.capture import RECORDINGS, outside
from rondo_sim.env import environment
from tests.host_traffic import as_on_a_gpu, no_host_traffic
from tests.tape import Tape

SHORT = "worlds=8", "steps=2", "epochs=1", "minibatches=2", "warm_start=null", "mixed_precision=false"
slow = pytest.mark.slow
CASES = [
    ("pursuit", "planar", ["training.normalise_rewards=true"]),
    ("soccer-2v2", "planar", ["game.stuck_seconds=0.2"]),
    pytest.param("op3-walk", "mujoco", [], marks=slow),
    pytest.param("pursuit", "planar", ["training.roles=[first,rest]"], marks=slow),
    pytest.param("pursuit", "planar", ["sensors.lidar.sectors=8"], marks=slow),
    pytest.param("pursuit-league", "planar", [], marks=slow),
    pytest.param("pursuit-swarm", "planar", ["training.network.message=2"], marks=slow),
    pytest.param("pursuit-crazyflie", "mujoco", [], marks=slow),
    pytest.param("tracking", "planar", ["game.seconds=2"], marks=slow),
    pytest.param("navigation", "planar", ["teams=[3,0]", "training.game.seconds=0.5"], marks=slow),
    pytest.param("soccer-vision", "planar", ["camera.rooms=[plain]"], marks=slow),
    pytest.param("pursuit-vision", "planar", ["camera.rooms=[plain]", "training.sight.batch=4"], marks=slow),
    pytest.param("soccer-pixels", "planar", ["camera.rooms=[plain]", "training.sight.batch=4"], marks=slow),
    pytest.param("op3-soccer-vision", "mujoco", ["camera.rooms=[plain]", "training.steps=4"], marks=slow),
    pytest.param("op3-soccer-pixels", "mujoco", ["camera.rooms=[plain]", "training.sight.batch=4"], marks=slow),
]


class WatchedTape(Tape):
    @contextmanager
    def _recorded(self):
        with no_host_traffic(), super()._recorded():
            yield


def train(name, backend, settings, capture, iterations=6):
    short = [f"training.{each}" for each in (*SHORT, f"capture={capture}")]
    recipe = load_recipe(name, [*short, "game.seconds=0.3", *settings])
    with as_on_a_gpu():
        trainer = Trainer(recipe, recipe.training, 0, Compute(backend), Path("unused"))
        curves = [trainer.iterate(0.1 + 0.001 * index) for index in range(iterations)]
    return trainer, curves


@pytest.mark.parametrize(("name", "backend", "settings"), CASES)
def test_replays_learn_what_eager_iterations_learn(name, backend, settings, monkeypatch):
    monkeypatch.setitem(RECORDINGS, "cpu", WatchedTape)
    monkeypatch.setattr(environment, "LAYOUT_STEPS", 2)  # So that each rollout draws new starts.
    (eager, expected), (captured, curves) = (train(name, backend, settings, capture) for capture in (False, True))
    for runner in captured.runners:
        assert runner.rollout.replays >= 2
        assert all(learner.descent.replays >= 1 for learner in runner.algorithm.learners)
    torch.testing.assert_close(curves, expected, atol=1e-5, rtol=1e-4)
    torch.testing.assert_close(captured.policies, eager.policies, atol=1e-6, rtol=0)


class Counter:
    __module__ = "rondo_tests"

    def __init__(self):
        self.now, self.before, self.rate, self.rows, self.phase = torch.zeros(2), torch.zeros(2), 1.0, [], 0
        self.total, self.calls = torch.zeros(2), torch.zeros(())

    def step(self, push):
        self.before, self.now = self.now, self.now + self.before / 2 + self.rate * push + self.phase
        self.total += self.now
        self.phase = 1 - self.phase
        self.rows.append(2 * self.now)
        self.count(self.now)

    @outside
    def count(self, now):
        self.calls += float(now[0] > 3)


def test_a_replay_follows_whatever_the_host_changes_between_calls(monkeypatch):
    monkeypatch.setitem(RECORDINGS, "cpu", Tape)
    results = []
    for enabled in (False, True):
        counter, seen = Counter(), []
        step = Captured(counter.step, [counter], torch.device("cpu"), enabled)
        for index in range(40):
            counter.rate = 1.0 if index < 20 else 3.0
            if index % 7 == 0:
                counter.now = torch.full((2,), -1.0)
            if index == 30:
                counter.total = counter.total + 100
            step(torch.tensor([index, 1.0]))
            seen.append(torch.cat([*counter.rows, counter.before, counter.total, counter.calls[None]]))
            counter.rows = []
        results.append(torch.stack(seen))
    assert step.replays >= 20
    assert torch.equal(*results)


def test_a_labs_code_is_not_captured():
    recipe = load_recipe("pursuit", ["training.capture=true", "training.league.opponents=[examples/chase.py:chase]"])
    with pytest.raises(RondoError, match=r"training\.capture: .*chase"):
        Trainer(recipe, recipe.training, 0, Compute(), Path("unused"))
