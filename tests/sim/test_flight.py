import math

import pytest
import torch

from rondo_core.errors import RondoError
from rondo_core.rules import BLUE
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario

DRONES = {"robot": {"name": "crazyflie"}}


def test_a_drone_tilts_to_follow_its_command_in_its_own_frame_and_keeps_its_height(hold):
    values = DRONES | {"teams": [1, 1], "arena": {"size": [40, 40], "obstacles": 0}, "randomisation": {"push_speed": 0}}
    env = Environment(Scenario.model_validate(values), 8, 0, Compute())
    before = hold(env, 2, blue=(0.3, -0.4)) and env.state.velocity[:, 0]
    tilt = 2 * env.simulation.poses()[:, 0, 4:6].norm(dim=1).asin()
    env.simulation.step(torch.tensor([0.3, -0.4]).expand(8, 2, 2), substeps=1)
    acceleration = (env.simulation.read().velocity[:, 0] - before).abs() / env.robot.timestep
    assert tilt.min() > math.radians(4)
    torch.testing.assert_close(acceleration, 9.81 * tilt.tan(), rtol=0.1, atol=0)
    hold(env, 12, blue=(0.3, -0.4))
    torch.testing.assert_close(
        env.truth(BLUE)["odometry"], torch.tensor([0.3, -0.4]).expand(8, 1, 2), atol=0.02, rtol=0
    )
    torch.testing.assert_close(env.state.height, torch.full((8, 2), 0.6), atol=0.01, rtol=0)


def test_a_dynamics_file_gives_its_side_a_delay_a_limit_on_tilt_and_drag():
    ranges = {"command_delay": 0.3, "velocity_gain": 4, "max_tilt": 0.1, "drag": 1}
    values = DRONES | {"teams": [1, 1], "arena": {"size": [40, 40], "obstacles": 0}, "randomisation": {"push_speed": 0}}
    env = Environment(Scenario(**values, dynamics={"robot": "crazyflie", "ranges": ranges}), 2, 0, Compute())
    speeds, tilts = [], []
    for _ in range(40):
        env.step(*torch.tensor([0.5, 0.0]).expand(2, 2, 1, 2))
        speeds.append(env.state.velocity.abs())
        tilts.append(2 * env.simulation.poses()[:, :2, 4:6].norm(dim=-1).asin())
    (blue, red), (blue_tilt, red_tilt) = torch.stack(speeds).unbind(-1), torch.stack(tilts).unbind(-1)
    assert blue[2].max() < 1e-3 and red[2].min() > 0.1
    assert blue_tilt.max() < 0.1 * math.sqrt(2) + 0.005 < red_tilt.max()
    # It settles where what its controller asks for, 4 (0.5 - v), makes up for the drag, 1 v.
    assert blue[-1].tolist() == pytest.approx([0.4, 0.4], abs=0.005)
    assert red[-1].tolist() == pytest.approx([0.5, 0.5], abs=0.005)


def test_a_drone_plays_no_soccer():
    with pytest.raises(RondoError, match="soccer needs wheels or legs, and crazyflie flies"):
        load_recipe("soccer-1v1", ["robot.name=crazyflie"])


def test_a_drone_that_fails_lands_softly_and_stops_its_motors(stage, hold):
    env, heights = stage([0, 1.5], failures=1, game={"seconds": 5}, **DRONES), []
    for _ in range(30):
        hold(env, 1, blue=(0, 0.2))
        heights.append(env.state.height[0, 0].item())
    assert torch.tensor(heights).diff().min() > -0.06 and heights[-1] == pytest.approx(0.015, abs=0.003)
    assert env.simulation.backend.ctrl[0, :4].max() < 1e-4 and env.state.height[0, 1] > 0.55


def test_a_column_blocks_flight_and_sight(stage, hold):
    env = stage([-0.5, 1], obstacles=[0], **DRONES)
    hold(env, 25, blue=(0.3, 0))
    assert env.state.position[0, 0].real < -0.2 and not env.readings(BLUE)["opponents"].any()


@pytest.fixture
def compute():
    """Nothing flies on the planar backend."""
    return Compute()
