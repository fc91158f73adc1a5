import math

import numpy as np
import pytest
import torch

from rondo_core.errors import RondoError
from rondo_policies.adapters.balance import upwards
from rondo_policies.adapters.features import BODY
from rondo_policies.adapters.gait import swinging
from rondo_policies.adapters.skills import advised
from rondo_policies.config.settings import Kickstart
from rondo_policies.training.trainer import Trainer
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, by_robot
from tests.policies.runs import learner, saved, train, trainer, weights, world


def op3(game, **more):
    return {"game": {"name": game, "seconds": 1}, "robot": {"name": "op3"}, **more}


@pytest.fixture(scope="module")
def walker():
    return trainer(scenario=op3("walk"), steps=4)


@pytest.fixture(scope="module")
def kicker():
    return trainer(scenario=op3("kick"))


def test_the_filter_follows_a_tumbling_robot_from_its_gyro_and_accelerometer():
    env = world(trainer(scenario={**op3("getup"), "game": {"name": "getup"}}))
    up, errors, generator = torch.zeros(8, 3), [], torch.Generator().manual_seed(0)
    first = env.state.posture.up
    for step in range(120):
        readings = by_robot(env.readings(0))
        up = upwards(up * ~env.fresh[:, None], readings["gyro"], readings["accelerometer"], env.period)
        errors.append((up - env.state.posture.up[:, 0]).norm(dim=1))
        if step % 30 == 0:
            targets = torch.randn(8, 1, 20, generator=generator)
        env.step(targets, targets[:, :0])
    assert torch.stack(errors).mean() < 0.08 and (env.state.posture.up - first).norm(dim=-1).max() > 0.8


@pytest.mark.parametrize("asked", [True, False])
def test_the_getup_prior_alone_gets_most_robots_up_and_only_if_asked_for(asked):
    policy = trainer(scenario={**op3("getup"), "game": {"name": "getup"}}, priors={"getup": asked}).runners[0].policy
    env = Environment(policy.scenario, 24, 0, Compute())
    state = torch.zeros(24, policy.adapter.state_size)
    for _ in range(150):
        readings = by_robot(env.readings(0))
        command, state = policy.adapter.command(torch.zeros(24, 21), readings, policy.adapter.follow(state, readings))
        env.step(command[:, None], command[:, None][:, :0])
    standing = env.state.posture.standing.float().mean()
    assert standing > 0.5 if asked else standing == 0


def test_a_mirrored_robot_half_a_cycle_later_makes_the_mirrored_move(walker):
    policy, generator = walker.runners[0].policy, torch.Generator().manual_seed(0)
    names = policy.adapter.legs.names
    twins = [names.index({"l_": "r_", "r_": "l_"}.get(name[:2], name[:2]) + name[2:]) for name in names]
    signs = torch.tensor([1 if name == "head_tilt" else -1 for name in names])
    flips = {"gyro": [-1, 1, -1], "accelerometer": [1, -1, 1], "twist": [1, -1, -1]}
    memory = torch.zeros(2, policy.memory_size)
    memory[:, 5:7] = torch.tensor([[0.6, 0.8], [-0.6, -0.8]])
    readings = {name: values[:1] for name, values in by_robot(world(walker).readings(0)).items()}
    for _ in range(20):
        noisy = {name: v + 0.1 * torch.randn(v.shape, generator=generator) for name, v in readings.items()}
        noisy["twist"] = torch.tensor([[0.3, 0.05, 1.0]])
        both = {name: torch.cat([noisy[name], noisy[name] * torch.tensor(flip)]) for name, flip in flips.items()}
        both |= {n: torch.cat([noisy[n], noisy[n][:, twins] * signs]) for n in ("joint_angles", "last_command")}
        commands, memory = policy(both, memory)
        assert torch.allclose(commands[0, twins] * signs, commands[1], atol=1e-4)


def test_no_action_takes_a_target_out_of_range_or_moves_it_too_fast(walker):
    adapter, readings = walker.runners[0].policy.adapter, by_robot(world(walker).readings(0))
    limits, state = adapter.legs.limits, torch.zeros(8, adapter.state_size)
    action = 100 * torch.randn(8, 21, generator=torch.Generator().manual_seed(0))
    for _ in range(20):
        command, state = adapter.command(action, readings, adapter.follow(state, readings))
        assert (command - readings["last_command"]).abs().max() <= limits.speed / 40 + 1e-6
        assert np.all((command.numpy() >= np.float32(limits.low)) & (command.numpy() <= np.float32(limits.high)))
        readings = readings | {"last_command": command}


def test_a_player_starts_as_its_walker_and_copies_each_skill_where_that_applies(walker, tmp_path):
    riser = trainer(seed=1, scenario=op3("getup"))
    riser.runners[0].policy.students[0].actor[-1].bias.data += 0.3
    skills = [str(saved(run, tmp_path / f"{name}.pt")) for name, run in (("walk", walker), ("getup", riser))]
    kickstart = {"teachers": skills, "copy_first": 1, "fade": 1}
    settings = {"warm_start": skills[0], "kickstart": kickstart, "fallen_starts": 0.5, "steps": 8, "epochs": 10}
    run = trainer(scenario=op3("soccer", teams=[1, 0]), **settings)
    student = run.runners[0].policy.students[0]
    assert torch.equal(weights(student.actor), weights(walker.runners[0].policy.students[0].actor))

    train(run, 6)
    down = learner(run).storage.observations[BODY][-1, :, -8] > 0
    footwork = student(learner(run).storage.observations[-1], torch.zeros(8, 48), torch.ones(1))[0][:, :21]
    assert footwork[down].mean() > 0.2 and footwork[~down].mean().abs() < 0.1


def test_a_humanoid_plays_itself():
    run = trainer(scenario=op3("soccer", teams=[1, 1]), league={"latest": 1}, steps=4)
    train(run, 1)
    assert run.samples == 2 * 4 * world(run).worlds


def test_opponents_on_legs_are_not_slowed():
    with pytest.raises(RondoError, match="slowest to 1"):
        trainer(scenario=op3("soccer"), curriculum={"kind": "levels"})


def test_the_tasks_gait_clock_keeps_time_with_the_policys():
    run = trainer(scenario={**op3("walk"), "game": {"name": "walk", "seconds": 0.4, "twist_seconds": 0.2}}, steps=12)
    train(run, 2)
    team, angle = run.runners[0].env, world(run).task._steps._phase
    phase = team._view._adapter._unpack(team._view._state).phase
    assert torch.allclose(phase, torch.cat([angle.cos(), angle.sin()], 1), atol=1e-3) and angle.max() > 1


def moved(robot, up, steps, **modes):
    """By joint, how far from the stance a steady action of 1 on those modes takes the targets, if joints follow."""
    run = trainer(scenario={**op3("walk"), "robot": {"name": robot}})
    adapter, readings = run.runners[0].policy.adapter, by_robot(world(run).readings(0))
    names, stance = adapter.legs.names, torch.tensor(adapter.legs.pose("stance"), dtype=torch.float32).expand(8, -1)
    state, action, command = torch.zeros(8, adapter.state_size), torch.zeros(8, len(names) + 1), stance
    for name, value in modes.items():
        action[:, names.index(name)] = value
    for _ in range(steps):
        readings |= {"joint_angles": command, "last_command": command, "accelerometer": 9.81 * torch.tensor([up] * 8)}
        readings |= {"gyro": torch.zeros(8, 3), "twist": torch.zeros(8, 3)}
        command, state = adapter.command(action, readings, adapter.follow(state, readings))
    return dict(zip(names, (command - stance)[0].tolist(), strict=True))


def test_on_its_feet_an_action_is_an_offset_on_the_legs_and_after_a_fall_a_rate_on_arms_and_pitch_joints():
    modes = {"Left_Knee_Pitch": 0.1, "Left_Shoulder_Pitch": -0.1, "Left_Hip_Roll": 0.1}
    standing, lying, later = (
        moved("t1", [0, 0, 1], 20, **modes),
        *(moved("t1", [1, 0, 0], n, **modes) for n in (20, 40)),
    )
    assert standing["Left_Shoulder_Pitch"] == 0 and standing["Right_Knee_Pitch"] == pytest.approx(0.04 / 2**0.5)
    for joint in ("Right_Knee_Pitch", "Right_Shoulder_Pitch"):
        assert abs(lying[joint]) > 0.3 and later[joint] == pytest.approx(2 * lying[joint], rel=1e-3)
    assert later["Left_Hip_Roll"] == pytest.approx(lying["Left_Hip_Roll"]) and later["Left_Hip_Roll"] > 0.02


def test_a_walker_that_has_no_reference_step_cannot_start_a_run_that_has_one(walker, tmp_path):
    with pytest.raises(RondoError, match="without the prior gait"):
        trainer(scenario=op3("walk"), priors={"gait": True}, warm_start=str(saved(walker, tmp_path / "walk.pt")))


def test_the_push_factor_scales_the_pushes_of_training():
    def hardest(**settings):
        pushes = {"push_speed": 0.2, "push_interval": 0.001}
        simulation = world(trainer(scenario=op3("walk", randomisation=pushes), **settings)).simulation
        simulation.backend.qvel.zero_()
        simulation.push(1)
        return simulation.backend.qvel.abs().max().item()

    assert 0.1 < hardest() <= 0.2 and hardest(push_factor=3) == pytest.approx(3 * hardest())


def test_a_harness_slows_a_drop_early_in_a_run_and_not_at_its_end():
    run = trainer(scenario=op3("walk"), harness=0.8)
    simulation, period = world(run).simulation, world(run).period

    def drop(progress):
        run.runners[0].begin_rollout(progress)
        simulation.backend.qpos[:, 2] += 1
        simulation.backend.qvel.zero_()
        still = simulation.embodiment.at_rest(world(run).state)
        for _ in range(10):
            simulation.embodiment.apply(still, None, round(period / simulation.robot.timestep))
        return -simulation.backend.qvel[:, 2].mean().item() / (10 * period)

    assert drop(0) < 0.85 * 9.81 and drop(0.6) == pytest.approx(9.81, rel=0.02)
    with pytest.raises(RondoError, match="harness is for robots on legs"):
        trainer(scenario={"game": {"name": "pursuit"}}, harness=0.5)


@pytest.mark.parametrize(
    ("ball", "aim", "pace", "joints_and_pace"),
    [
        ([0.17, 0.02, 0, 0], 0.2, 0.0, [1, 1]),
        ([0.17, 0.02, 0, 0], 0.2, 0.8, [0, 1]),  # It is to stop first.
        ([0.4, 0, 0, 0], 0.0, 0.0, [0, 0]),
        ([0.4, 0, 2, 0], 0.0, 0.0, [1, 1]),  # It has just kicked.
        ([0.17, 0.15, 0, 0], 0.0, 0.0, [0, 0]),
        ([-0.17, 0, 0, 0], 0.0, 0.0, [0, 0]),
        ([0.17, 0, 0, 0], 1.0, 0.0, [0, 0]),
    ],
)
def test_a_kicker_advises_where_the_ball_lies_as_in_its_own_game(kicker, ball, aim, pace, joints_and_pace):
    adapter, readings = kicker.runners[0].policy.adapter, by_robot(world(kicker).readings(0))
    readings |= {"ball": torch.tensor([[[*ball, 1.0]]] * 8), "aim": torch.tensor([[math.cos(aim), math.sin(aim)]] * 8)}
    readings |= {"accelerometer": torch.tensor([[0, 0, 9.81]] * 8)}
    own = adapter._unpack(adapter.follow(torch.zeros(8, adapter.state_size), readings))
    body = adapter.features(readings, own._replace(pace=torch.tensor([[pace, 0, 0]] * 8)).packed())[BODY]
    assert torch.cat(advised("kick", body, 0.35 / 0.25), 1).tolist() == [joints_and_pace] * 8


@pytest.mark.parametrize(
    ("ball", "pace", "waits"),
    [([0.18, 0], 0, True), ([0.18, 0], 0.8, False), ([0.5, 0], 0, False), ([-0.18, 0], 0, False)],
)
def test_the_gait_clock_waits_only_while_it_stands_over_the_ball(kicker, ball, pace, waits):
    assert turns_of_the_mirror(kicker, ball, pace) == 0 if waits else turns_of_the_mirror(kicker, ball, pace) >= 3


def test_the_gait_clock_goes_on_until_the_foot_before_the_ball_is_the_one_to_swing(kicker):
    assert sorted(turns_of_the_mirror(kicker, [0.18, aside], 0) for aside in (-0.07, 0.07)) == [0, 1]


def turns_of_the_mirror(run, ball, pace):
    """In a second."""
    adapter, readings = run.runners[0].policy.adapter, by_robot(world(run).readings(0))
    readings |= {"ball": torch.tensor([[[*ball, 0, 0, 1.0]]] * 8), "accelerometer": torch.tensor([[0, 0, 9.81]] * 8)}
    state, hands = torch.zeros(8, adapter.state_size), []
    for _ in range(40):
        own = adapter._unpack(adapter.follow(state, readings))._replace(pace=torch.tensor([[pace, 0.0, 0]] * 8))
        hands.append(swinging(own.phase)[0].item())
        _, state = adapter.command(torch.zeros(8, 21), readings, own.packed())
    return np.count_nonzero(np.diff(hands))


def test_a_run_with_a_reference_step_goes_on_without_a_shipped_teacher_that_has_none(tmp_path, caplog):
    run = trainer(scenario=op3("walk"), priors={"gait": True})
    train(run, 1)
    taught = run.settings.model_copy(update={"kickstart": Kickstart(teachers=("op3-walk",))})
    resumed = Trainer(run.runners[0].policy.scenario, taught, 0, Compute(), tmp_path, run.state())
    train(resumed, 1)
    assert resumed.samples == 2 * run.samples and "without op3-walk" in caplog.text
