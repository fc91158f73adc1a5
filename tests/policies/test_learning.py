import copy

import pytest
import torch

from rondo_policies.settings import Training
from rondo_policies.teacher_student import LATENT
from rondo_policies.team_env import PRIVILEGED
from rondo_policies.trainer import Trainer
from rondo_sim.backends import Compute
from rondo_sim.scenario import Scenario


def trainer(seed=0, scenario=None, **settings):
    return Trainer(Scenario.model_validate(scenario), Training(**{"worlds": 8} | settings), seed, Compute())


def weights(module):
    return torch.nn.utils.parameters_to_vector(module.parameters()).detach().clone()


def collect(run):
    """One rollout, not yet learned from."""
    algorithm, observations, steps = run.algorithm, run.env.get_observations(), []
    with torch.no_grad():
        for _ in range(run.settings.steps):
            observations, rewards, dones, extras = run.env.step(algorithm.act(observations))
            algorithm.process_env_step(observations, rewards, dones, extras)
            steps.append((rewards, observations, extras["outcome"]))
        algorithm.compute_returns(observations)
    return steps


def test_a_time_out_is_bootstrapped_from_the_last_state_of_its_own_episode():
    run = trainer(scenario={"game": {"seconds": 0.5}}, gae_lambda=1.0, discount=0.9)
    run.env.env.steps.zero_()
    steps = collect(run)
    assert steps[4][2].ended.all() and not steps[4][2].won.any()
    teacher, last = slice(run.algorithm.stage.students, None), steps[4][1]
    latent = torch.nn.functional.normalize(run.algorithm.actor.teacher(last[PRIVILEGED]), dim=-1)
    expected = run.algorithm.critic({**last, LATENT: latent})[:, 0]
    for rewards, _, _ in steps[4::-1]:
        expected = rewards + 0.9 * expected
    torch.testing.assert_close(run.algorithm.storage.returns[0, teacher, 0], expected[teacher])


def test_a_capture_is_not_bootstrapped():
    run = trainer()
    qpos = run.env.env.simulation.backend.qpos
    qpos[:, 27:29] = qpos[:, 0:2] * (1 - 0.25 / qpos[:, 0:2].norm(dim=1, keepdim=True))
    rewards, _, outcome = collect(run)[0]
    won = outcome.won.repeat_interleave(3)
    assert won.any()
    torch.testing.assert_close(run.algorithm.storage.returns[0, won, 0], rewards[won])


def test_steps_that_a_robot_did_not_play_teach_nothing():
    learned = []
    for garbage in (0.0, 0.7):
        run = trainer(scenario={"game": {"seconds": 0.5}})
        idle = ~torch.stack([outcome.acted[:, :3].flatten() for _, _, outcome in collect(run)])
        storage = run.algorithm.storage
        for field in (storage.actions, storage.returns, storage.advantages):
            field[idle] += garbage
        run.algorithm.update()
        learned.append(torch.cat([weights(run.algorithm.actor), weights(run.algorithm.critic)]))
    assert idle.any() and torch.equal(*learned)


def test_the_update_replays_the_memory_that_the_rollout_had():
    run = trainer(scenario={"game": {"seconds": 0.7}}, epochs=1, minibatches=1)
    run.iterate(0)
    assert run.iterate(0)["loss/kl"] < 1e-7


def test_a_diverged_world_is_counted_and_never_reaches_the_gradients():
    run = trainer()
    run.env.env.simulation.backend.qvel[[0, 5], 3] = torch.nan
    curves = run.iterate(0)
    assert curves["play/diverged_worlds"] == 2
    assert weights(run.algorithm.actor).isfinite().all() and weights(run.algorithm.critic).isfinite().all()


def test_the_same_seed_gives_the_same_run():
    def trained(seed):
        run = trainer(seed)
        for _ in range(3):
            run.iterate(0)
        return weights(run.student)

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
    parts = {"actor": run.student.actor, "memory": run.student.memory, "teacher": run.algorithm.actor.teacher}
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
        run.student.actor.output_layer.bias[0] = -0.5
    rewards = [run.iterate(0)["play/reward"] for _ in range(15)]
    assert rewards[0] < 0 and sum(rewards[-3:]) / 3 > 0.002
