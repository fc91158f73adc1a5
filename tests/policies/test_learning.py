import copy

import pytest
import torch

from rondo_policies.algorithms.teacher_student import LATENT
from rondo_policies.envs.team_env import PRIVILEGED
from tests.policies.runs import collect, learner, trainer, weights, world


def test_a_time_out_is_bootstrapped_from_the_last_state_of_its_own_episode():
    run = trainer(scenario={"game": {"seconds": 0.5}}, gae_lambda=1.0, discount=0.9)
    world(run).steps.zero_()
    steps = collect(run)
    assert steps[4][2].ended.all() and not steps[4][2].terminated.any()
    teacher, last = slice(learner(run).stage.students, None), steps[4][1]
    latent = torch.nn.functional.normalize(learner(run).actor.teacher(last[PRIVILEGED]), dim=-1)
    expected = learner(run).critic({**last, LATENT: latent})[:, 0]
    for rewards, _, _ in steps[4::-1]:
        expected = rewards + 0.9 * expected
    torch.testing.assert_close(learner(run).storage.returns[0, teacher, 0], expected[teacher])


def test_a_capture_is_not_bootstrapped():
    run = trainer()
    qpos = world(run).simulation.backend.qpos
    qpos[:, 27:29] = qpos[:, 0:2] * (1 - 0.25 / qpos[:, 0:2].norm(dim=1, keepdim=True))
    rewards, _, outcome = collect(run)[0]
    won = (outcome.result > 0).repeat_interleave(3)
    assert won.any()
    torch.testing.assert_close(learner(run).storage.returns[0, won, 0], rewards[won])


def test_steps_that_a_robot_did_not_play_teach_nothing():
    learned = []
    for garbage in (0.0, 0.7):
        run = trainer(scenario={"game": {"seconds": 0.5}})
        idle = ~torch.stack([outcome.acted[:, :3].flatten() for _, _, outcome in collect(run)])
        storage = learner(run).storage
        for field in (storage.actions, storage.returns, storage.advantages):
            field[idle] += garbage
        learner(run).update()
        learned.append(torch.cat([weights(learner(run).actor), weights(learner(run).critic)]))
    assert idle.any() and torch.equal(*learned)


def test_the_update_replays_the_memory_that_the_rollout_had():
    run = trainer(scenario={"game": {"seconds": 0.7}}, epochs=1, minibatches=1)
    run.iterate(0)
    assert run.iterate(0)["loss/kl"] < 1e-7


def test_a_diverged_world_is_counted_and_never_reaches_the_gradients():
    run = trainer()
    world(run).simulation.backend.qvel[[0, 5], 3] = torch.nan
    curves = run.iterate(0)
    assert curves["play/diverged_worlds"] == 2
    assert weights(learner(run).actor).isfinite().all() and weights(learner(run).critic).isfinite().all()


def test_the_same_seed_gives_the_same_run():
    def trained(seed):
        run = trainer(seed)
        for _ in range(3):
            run.iterate(0)
        return weights(learner(run).actor.student)

    assert torch.equal(trained(1), trained(1))
    assert not torch.equal(trained(1), trained(2))


@pytest.mark.parametrize(
    ("scheme", "progress", "learners"),
    [
        ("concurrent", 0.0, {"actor", "memory", "teacher"}),
        ("student-only", 0.0, {"actor", "memory"}),
        ("two-stage", 0.0, {"actor", "teacher"}),
        ("two-stage", 0.9, {"memory"}),
    ],
)
def test_each_scheme_trains_its_own_parts(scheme, progress, learners):
    run = trainer(scheme=scheme)
    run.iterate(0)
    parts = {
        "actor": learner(run).actor.student.actor,
        "memory": learner(run).actor.student.memory,
        "teacher": learner(run).actor.teacher,
    }
    before = copy.deepcopy(parts)
    run.iterate(progress)
    assert {name for name in parts if not torch.equal(weights(parts[name]), weights(before[name]))} == learners


def test_the_student_comes_to_give_the_teachers_latent():
    run = trainer(scheme="two-stage")
    errors = [run.iterate(1)["loss/imitation"] for _ in range(14)]
    assert errors[-1] < errors[0] / 4


def test_a_student_that_flees_learns_to_give_chase():
    run = trainer(scenario={"opponent_speed": 0.1, "rewards": {"encircle": 0}}, worlds=32, scheme="student-only")
    with torch.no_grad():
        learner(run).actor.student.actor[-1].bias[0] = -0.5
    rewards = [run.iterate(0)["play/reward"] for _ in range(15)]
    assert rewards[0] < 0 and sum(rewards[-3:]) / 3 > 0.002
