"""A run whose settings change on the way."""

from pathlib import Path

import pytest
import torch

from rondo_core.errors import RondoError
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.training.trainer import Trainer
from rondo_sim.backends import Compute

SMALL = ["training.worlds=4", "training.steps=2", "training.discount=0.9"]
WIDER = "{after: 48, discount: 0.95, arenas: {scale: [2, 2], share: 1}, league: {opponents: [varied]}}"
PHASES = f"[{{after: 72, steps: 4, rewards: {{approach: 0}}}}, {WIDER}]"


def trainer(phases, state=None):
    recipe = load_recipe("pursuit", [*SMALL, f"training.phases={phases}"])
    return Trainer(recipe, recipe.training, 0, Compute("planar"), Path("unused"), state)


def summary(run):
    [runner] = run.runners
    learner = runner.algorithm.learners[0]
    return run.samples, learner.gamma, learner.storage.num_transitions_per_env, float(runner.env.env.size.mean())


def test_phases_build_on_each_other_and_keep_what_was_learned():
    run, seen, paid = trainer(PHASES), [], []
    for _ in range(4):
        before = [each.clone() for each in run.runners[0].algorithm.learners[0].critic.parameters()]
        paid.append(run.iterate(0.5)["reward/approach"] != 0)
        seen.append(summary(run))
        after = run.runners[0].algorithm.learners[0].critic.parameters()
        assert max(float((new - old).detach().abs().max()) for new, old in zip(after, before, strict=True)) < 0.03
    assert seen == [(24, 0.9, 2, 3), (48, 0.9, 2, 3), (72, 0.95, 2, 6), (120, 0.95, 4, 6)]
    assert paid == [True, True, True, False]
    resumed = trainer(PHASES, run.state())
    assert summary(resumed) == seen[-1]
    torch.testing.assert_close(resumed.policies, run.policies)


@pytest.mark.parametrize(
    ("phase", "words"),
    [
        ("{after: 9, network: {memory: 8}}", "network cannot change"),
        ("{after: 9, league: {opponents: ['mine.py:act']}}", "among scripted"),
        ("{after: 9, discount: 2}", "discount"),
        ("{after: 9, league: {latest: 0.5}}", "cannot play itself"),
        ("{after: 9, rewards: {goal: 2}}", "goal"),
        ("{discount: 0.9}", "after"),
    ],
)
def test_a_bad_phase_is_refused_before_the_run_begins(phase, words):
    with pytest.raises(RondoError, match=words):
        trainer(f"[{phase}]")


@pytest.mark.parametrize(
    ("name", "asked", "backends"),
    [
        ("pursuit", None, ["PlanarBackend", "BatchBackend"]),
        ("pursuit", "mujoco", ["BatchBackend", "BatchBackend"]),
        ("pursuit-crazyflie", None, ["BatchBackend", "BatchBackend"]),
    ],
)
def test_a_recipe_begins_in_the_plane_and_finishes_on_wheels(name, asked, backends):
    recipe = load_recipe(name, [*SMALL, "training.backend=planar", "training.phases=[{after: 1, backend: null}]"])
    run = Trainer(recipe, recipe.training, 0, Compute.choose(asked, "cpu"), Path("unused"))
    for expected in backends:
        run.iterate(0.5)
        assert type(run.runners[0].env.env.simulation.backend).__name__ == expected


def test_what_is_set_holds_through_a_recipes_phases():
    given = ["training={discount: 0.5}", "rewards.approach=0", "training.arenas.share=0.1", "training.turnover=null"]
    [before], [after] = (load_recipe("pursuit", each).training.phases for each in ([], given))
    assert after.rewards == {name: weight for name, weight in before.rewards.items() if name != "approach"}
    shipped, late = (load_recipe("pursuit", each).training.at(before.after) for each in ([], given))
    assert (late.discount, late.arenas.share, late.arenas.scale) == (0.5, 0.1, shipped.arenas.scale)
    assert (late.steps, late.turnover) == (shipped.steps, load_recipe("pursuit").training.turnover)
    assert not load_recipe("pursuit", ["game.name=soccer", "arena.obstacles=0"]).training.phases[0].rewards
