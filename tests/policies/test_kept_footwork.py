"""Learning to steer on the footwork of another policy."""

import pytest
import torch

from rondo_core.errors import RondoError
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.config.checks import check_plan
from tests.policies.kinds import small_run
from tests.policies.runs import learner, weights

KEPT = "training.warm_start=op3-soccer", "training.keep_footwork=true", "training.kickstart.teachers=[]"


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["student-only", "concurrent"])
def test_only_the_steering_is_explored_and_learned(scheme):
    run = small_run("team on legs", *KEPT, f"training.scheme={scheme}")
    algorithm = learner(run)
    student = algorithm.actor.student
    parts = student.memory, student.actor, student.tactics
    before = [weights(part) for part in parts]
    run.iterate(0.5)
    assert [weights(part).equal(old) for part, old in zip(parts, before, strict=True)] == [True, True, False]
    noise = algorithm.storage.actions - algorithm.storage.distribution_params[0]
    assert not noise[..., : student.footwork].any() and noise[..., student.footwork :].all()


@pytest.mark.slow
def test_in_mixed_precision_a_step_that_is_too_large_lowers_the_rate():
    """Rounding moves no weight of the footwork, so none of the divergence is put down to that."""
    algorithm = learner(small_run("team on legs", *KEPT))
    algorithm._mixed = True
    algorithm._look(algorithm.storage.observations[0])
    algorithm._rate.fill_(1e-3)
    algorithm._adapt_learning_rate(torch.tensor(0.02), torch.tensor(0.005))
    assert algorithm._rate < 1e-3


@pytest.mark.parametrize(
    "named", [["op3-soccer-2v2", "training.warm_start=null"], ["soccer-2v2"], ["op3-kick"], ["op3-soccer-pixels"]]
)
def test_it_needs_footwork_to_keep_and_steering_to_learn(named):
    recipe = load_recipe(named[0], [*named[1:], "training.keep_footwork=true"])
    with pytest.raises(RondoError, match="keep_footwork is for a game on legs"):
        check_plan(recipe, recipe.training)
