import pytest
import torch

from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.world.state import Layout

IDEAL = {
    "randomisation": {
        "mass": [1, 1],
        "friction": [1, 1],
        "motor_strength": [1, 1],
        "command_delay": [0, 0],
        "push_speed": 0,
    },
    "sensors": {"position_noise": 0, "heading_noise": 0, "wheel_noise": 0, "delay": [0, 0], "dropout": 0},
}


@pytest.fixture(params=["mujoco", "planar"])
def compute(request):
    return Compute(request.param)


@pytest.fixture
def stage(compute):
    """An environment with no randomness but what is asked for, and everyone facing +x from where they are put."""

    def build(positions, obstacles=(), worlds=1, reds=1, **changes):
        values = {
            **IDEAL,
            **{key: IDEAL[key] | value if key in IDEAL else value for key, value in changes.items()},
        }
        values |= {
            "teams": [len(positions) - reds, reds],
            "arena": {"size": [4, 4], "obstacles": len(obstacles)},
        }
        env = Environment(Scenario.model_validate(values), worlds, 0, compute)
        position, pillars = (torch.tensor([spots] * worlds, dtype=torch.complex64) for spots in (positions, obstacles))
        env.simulation.reset(env.fresh, Layout(position, torch.ones_like(position), pillars, 0 * position))
        return env

    return build


@pytest.fixture
def kickabout(compute):
    """The same for soccer, on a Burger's pitch of 2.4 × 1.6 m with the nominal ball."""

    def build(blue, red=(), ball=0, rolling=0, headings=None, game=None, rewards=None, **randomisation):
        nominal = {"ball_size": [1, 1], "ball_mass": [0.06, 0.06], "ball_friction": [0.7, 0.7]}
        values = IDEAL | {"game": {"name": "soccer"} | (game or {}), "teams": [len(blue), len(red)]}
        values["rewards"] = rewards or {}
        values["randomisation"] = IDEAL["randomisation"] | nominal | {"ball_rolling": [0.015, 0.015]} | randomisation
        env = Environment(Scenario.model_validate(values), 1, 0, compute)
        position = torch.tensor([[*blue, *red, ball]], dtype=torch.complex64)
        heading, velocity = torch.ones_like(position), torch.zeros_like(position)
        heading[0, :-1], velocity[0, -1] = torch.tensor(headings or 1), torch.tensor(rolling)
        env.simulation.reset(env.fresh, Layout(position, heading, position[:, :0], velocity))
        return env

    return build


@pytest.fixture
def hold():
    """Hold one twist for blue and one for red; returns the last outcome."""

    def run(env, steps, blue=(0.0, 0.0), red=(0.0, 0.0)):
        twists = [
            torch.tensor(twist, dtype=torch.float32).expand(env.worlds, size, 2)
            for twist, size in zip((blue, red), env.scenario.teams, strict=True)
        ]
        return [env.step(*twists) for _ in range(steps)][-1]

    return run
