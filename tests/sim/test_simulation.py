import cmath

import numpy as np
import pytest
import torch

from rondo_assets import ROBOTS
from rondo_core.errors import RondoError
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.tasks.placement import Placement
from rondo_sim.world.simulation import Simulation

APART = [0j, -1.5 + 1.5j]


@pytest.mark.parametrize(("speed", "turn"), [(0.2, 0.0), (-0.2, 0.0), (0.1, 1.0), (0.0, -2.0)])
def test_a_burger_drives_like_a_unicycle(stage, hold, speed, turn):
    env = stage(APART)
    hold(env, 5, blue=(speed, turn))
    start = env.state
    hold(env, 10, blue=(speed, turn))
    arc = speed * (cmath.exp(1j * turn) - 1) / (1j * turn) if turn else speed
    moved = (env.state.position - start.position) / start.heading
    assert complex(moved[0, 0]) == pytest.approx(arc, abs=0.006)
    assert float((env.state.heading / start.heading)[0, 0].angle()) == pytest.approx(turn, rel=0.03, abs=0.01)
    assert env.readings(0)["odometry"][0, 0].tolist() == pytest.approx([speed, turn], rel=0.03, abs=0.005)


def test_a_burger_is_slowed_to_what_its_driver_takes_and_the_evader_to_its_own_top_speed(stage, hold):
    env = stage(APART)
    hold(env, 10, blue=(5, 0), red=(5, 0))
    assert env.state.velocity[0].abs().tolist() == pytest.approx([0.2, 0.33], rel=0.02)


def test_walls_obstacles_and_robots_block_the_way(stage, hold):
    env = stage([1.5 + 1j, 0j, 1.2 - 1j, 1.7 - 1j, -1.5 + 1.5j], obstacles=[0.6 + 0j])
    path = torch.stack([hold(env, 1, blue=(0.22, 0)) and env.state.position[0] for _ in range(40)])
    gaps = [2 - path[:, 0].real.max(), (path[:, 1] - 0.6).abs().min(), (path[:, 2] - path[:, 3]).abs().min()]
    assert gaps == pytest.approx([0.105, 0.105 + 0.15, 0.21], abs=0.012)


@pytest.mark.parametrize(
    ("key", "slower", "faster"),
    [("mass", 3, 0.5), ("friction", 0.05, 0.3), ("motor_strength", 0.3, 1.5), ("command_delay", 0.06, 0)],
)
def test_each_randomised_value_acts_on_the_physics(stage, hold, key, slower, faster):
    env = stage(APART, worlds=16, randomisation={key: sorted([slower, faster])})
    hold(env, 2, blue=(0.22, 0))
    draws = env.simulation.dynamics[:, 0].sum(-1)
    assert np.corrcoef(draws, env.state.position[:, 0].real)[0, 1] * np.sign(faster - slower) > 0.7


def test_a_delayed_command_is_the_same_command_later(stage, hold):
    prompt, late = stage(APART), stage(APART, randomisation={"command_delay": [0.2, 0.2]})
    hold(prompt, 2)
    hold(prompt, 4, blue=(0.2, 1))
    hold(late, 6, blue=(0.2, 1))
    torch.testing.assert_close(late.state.position, prompt.state.position, atol=1e-4, rtol=0)


def test_pushes_come_as_often_as_asked(stage, hold):
    env = stage(APART, worlds=500, randomisation={"push_speed": 0.5, "push_interval": 0.4})
    hold(env, 1)
    assert float((env.state.position[:, 0].abs() > 1e-4).float().mean()) == pytest.approx(0.25, abs=0.06)


@pytest.mark.parametrize("device", ["cpu", "cuda:0"])
def test_the_backends_keep_together(device):
    if device != "cpu" and not torch.cuda.is_available():
        pytest.skip("there is no CUDA device")
    scenario, rng = (
        Scenario.model_validate({"randomisation": {"push_speed": 0}}),
        torch.Generator().manual_seed(0),
    )
    layout = Placement(scenario, rng).draw(4)
    commands = (2 * torch.rand(4, 4, 4, 2, generator=rng) - 1) * torch.tensor([0.22, 1.5])
    paths = []
    for compute in (Compute("mujoco"), Compute("warp", device)):
        simulation, path = Simulation(scenario, 4, 0, compute), []
        start = type(layout)(*(values.to(compute.device) for values in vars(layout).values()))
        for step in range(32):
            if step in (0, 20):  # All worlds at first, and later every other one.
                simulation.reset((torch.arange(4) % 2 * step == 0).to(compute.device), start)
            simulation.step(commands[step // 8].to(compute.device))
            path.append(simulation.read().position.cpu())
        paths.append(torch.stack(path))
    assert (paths[0] - layout.position).abs().max() > 0.2
    assert (paths[0] - paths[1]).abs().max() < 0.005


def test_the_default_backend_is_the_faster_one_present(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    assert Compute.choose() == Compute("mujoco", "cpu")
    with pytest.raises(RondoError, match="no 'cuda:0'"):
        Compute.choose(device="cuda")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert Compute.choose() == Compute("warp", "cuda:0")
    assert Compute.choose("mujoco") == Compute.choose(device="cpu") == Compute("mujoco", "cpu")


def test_another_model_is_matched_by_joint_name(stage, hold, tmp_path):
    lines = (ROBOTS / "turtlebot3.xml").read_text().splitlines()
    left = next(i for i, line in enumerate(lines) if '<velocity name="wheel_left"' in line)
    lines[left], lines[left + 1] = lines[left + 1], lines[left]
    other = tmp_path / "other burger.xml"
    other.write_text("\n".join(lines))
    ours, theirs = stage(APART), stage(APART, robot={"mjcf": str(other)})
    for env in (ours, theirs):
        hold(env, 10, blue=(0.1, 1))
    torch.testing.assert_close(theirs.state.position, ours.state.position)

    other.write_text("\n".join(lines).replace("wheel_left_joint", "port"))
    with pytest.raises(RondoError, match="no joint 'wheel_left_joint'"):
        stage(APART, robot={"mjcf": str(other)})


@pytest.mark.parametrize(
    ("values", "worlds", "cause"),
    [({"teams": [40, 1]}, 1, r"arena.size to at least \[4.2, 4.2\]"), ({}, 10**9, "lower training.worlds")],
)
def test_what_cannot_fit_is_refused(values, worlds, cause):
    with pytest.raises(RondoError, match=cause):
        Environment(Scenario.model_validate(values), worlds, 0, Compute())
