"""What is trained, what is rebuilt from a stored run and what a robot runs are one function."""

from functools import cache
from pathlib import Path

import pytest
import torch

from rondo_assets import shipped_policies
from rondo_core.policy_file import PolicyFile
from rondo_policies.policy.trained import Trained
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, by_robot
from rondo_sim.players.lineup import field
from rondo_sim.sensors.radio import Radio
from tests.policies.kinds import KINDS, small_run

STEPS = 9
RELEASED = Path(__file__).parents[1] / "formats" / "v1" / "run"
ALONE = (
    "training.league.sides=one",
    "training.mixed_precision=false",
    "training.scheme=student-only",
    "training.league={latest: 0, pool: 0, opponents: [scripted]}",
    "training.warm_start=null",
    "training.kickstart.teachers=[]",
    "sensors={message_loss: 0, message_delay: [0, 0]}",
)


@pytest.mark.parametrize("kind", KINDS)
@torch.no_grad()
def test_a_rollout_gives_the_commands_of_the_policys_own_forward(kind, monkeypatch):
    # A frame has noise, so both are shown the same one.
    render = Environment.seen
    rendered = cache(lambda env, step: render(env, env.scenario.side))
    monkeypatch.setattr(Environment, "seen", lambda env, *_, **__: rendered(env, env.fresh))
    [runner] = small_run(kind, *ALONE).runners
    policy, env = runner.policy, runner.env.env
    members, radio = env.teams[policy.team], Radio(env, policy.team, policy.message_size)
    for weight in policy.students.parameters():  # Some begin at zero, and would hide what passes through them.
        weight += 0.05 * torch.randn_like(weight)
    memory = torch.zeros(runner.env.num_envs, policy.memory_size)
    looks_rarely = policy.eyes is not None and policy.eyes.every > 1
    if looks_rarely:  # In training all robots look at the same steps, beginning with the first.
        memory[:, -1] = policy.eyes.every - 1
    env.steps[:] = 0 if looks_rarely else env.max_steps - STEPS // 2

    monkeypatch.setattr(torch, "randn_like", torch.zeros_like)
    for learner in runner.algorithm.learners:
        learner._noise.zero_()
    played, step = [], env.step
    monkeypatch.setattr(env, "step", lambda *commands: played.append(commands[policy.team]) or step(*commands))
    runner.begin_rollout(1.0)
    restarted = False
    for number in range(STEPS - 1):
        restarted |= number > 0 and bool(env.fresh.all())
        memory = memory if number == 0 else memory * ~env.newcomers[:, members].reshape(-1, 1)
        commands, memory = policy(by_robot(env.senses(policy.team, policy.camera, radio.listen())), memory)
        radio.send(memory[:, policy.memory_size - policy.message_size :])
        runner.step()
        torch.testing.assert_close(played[-1].flatten(0, 1), commands, atol=2e-4, rtol=1e-4)
    assert restarted or looks_rarely


@pytest.mark.parametrize(
    ("stored", "file"),
    [*((path, path) for path in shipped_policies().values()), (RELEASED / "checkpoint.pt", RELEASED / "policy.onnx")],
    ids=lambda path: path.stem,
)
@torch.no_grad()
def test_torch_rebuilt_from_a_stored_run_gives_the_commands_of_its_file(stored, file):
    policy, file = Trained.load(stored).policy, PolicyFile(file)
    env = Environment(policy.scenario, 2, 0, Compute())
    opponent, radio = field("scripted", env, 1 - policy.team), Radio(env, policy.team, policy.message_size)
    robots = 2 * policy.scenario.teams[policy.team]
    ours, theirs = torch.zeros(robots, policy.memory_size), file.blank_memory(robots)
    for _ in range(12):
        readings = by_robot(env.senses(policy.team, policy.camera, radio.listen()))
        commands, ours = policy(readings, ours)
        expected, theirs = file.run({name: values.numpy() for name, values in readings.items()}, theirs)
        assert commands.numpy() == pytest.approx(expected, abs=1e-3)
        both = commands.unflatten(0, (2, -1)), opponent.act()
        env.step(both[policy.team], both[1 - policy.team])
