import mujoco
import numpy as np
import pytest
import torch

from rondo_core.errors import RondoError
from rondo_core.settings import validate
from rondo_core.terrain import Terrain
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.simple import Idle
from rondo_sim.run.evaluation import evaluate

SMALL = {"levels": 2, "tile": 4}


def go2(terrain=SMALL, **game):
    values = {"game": {"name": "walk", **game}, "robot": {"name": "go2"}, "terrain": terrain}
    return validate(Scenario, values | {"randomisation": {"push_speed": 0}}, "recipe")


def hold(env):
    return env.step(*(Idle(env, team).act() for team in (0, 1)))


def test_the_hardest_level_has_the_stated_slope_bumps_and_steps_and_the_first_of_two_has_half():
    terrain = Terrain(levels=2)
    field, cells = terrain.heights(), round(terrain.tile / terrain.cell)
    for level, share in enumerate((0.5, 1)):
        slopes, rough, steps = (field[row * cells :, level * cells :][:cells, :cells] for row in range(3))
        assert np.abs(np.diff(slopes)).max() / terrain.cell == pytest.approx(share * np.tan(0.35))
        assert rough.max() == pytest.approx(share * 0.08, rel=0.1)
        rises = np.diff(steps[cells // 2, cells // 2 :]).round(6)
        assert rises[rises != 0].tolist() == [share * 0.08] * 4 + [-share * 0.08] * 4


def test_the_heights_that_are_looked_up_are_those_that_mujoco_collides_with():
    env = Environment(go2(), 1, 0, Compute())
    model, places = (
        env.simulation.scene.model,
        np.random.default_rng(0).integers([-99, -149], [99, 149], (60, 2)) * 0.04,
    )
    data, terrain = mujoco.MjData(model), model.geom("terrain").id
    mujoco.mj_forward(model, data)
    down = np.array([0, 0, -1.0])
    hit = [2 - mujoco.mj_rayHfield(model, data, terrain, np.array([x + 1e-5, y + 2e-5, 2]), down) for x, y in places]
    found = env.simulation.embodiment.ground.height(torch.tensor(places, dtype=torch.float32))
    assert np.allclose(found, hit, atol=1e-3) and found.max() > 0.1


def test_a_robot_stands_on_a_step_as_on_the_floor_and_only_its_teacher_sees_the_way_down():
    env = Environment(go2({"kinds": ["steps"], "levels": 1, "tread": 1.2}), 1, 0, Compute())
    env.simulation.backend.qpos[0, :7] = torch.tensor([1.9, 0, 0.08 + env.robot.legs.height, 1, 0, 0, 0])
    for _ in range(30):
        hold(env)
    posture, ground = env.state.posture, env.truth(0)["ground"].view(7, 5) * env.robot.legs.height
    assert 0.27 < posture.height < 0.33 and posture.feet[..., 2].abs().max() < 0.02
    assert torch.allclose(ground[:5], torch.tensor(0.0)) and torch.allclose(ground[6], torch.tensor(-0.08))
    assert "ground" not in env.readings(0)


def test_a_world_moves_up_a_level_when_it_crosses_and_down_when_it_falls():
    env = Environment(go2(SMALL | {"levels": 3}), 24, 0, Compute())
    course, qpos = env.task._course, env.simulation.backend.qpos
    crossing = course.pace > 0
    assert (env.state.position.real == -4).all() and 0 < crossing.sum() < 24
    assert torch.equal(env.readings(0)["twist"][crossing, 0, 0], course.pace[crossing] * env.robot.legs.max_speed)
    qpos[:, 0] -= 2.6
    hold(env)
    assert torch.equal(course.starts()[:, 0].real, torch.where(crossing, 0.0, -4.0))

    course.pace = torch.ones(24)
    qpos[:, 3:7] = torch.tensor([0.0, 1, 0, 0])
    hold(env)
    assert (course.starts().real == -4).all()


def test_evaluation_is_at_the_hardest_level_and_standing_still_crosses_nothing():
    assert (Environment(go2(), 4, 0, Compute(), rewarded=False).state.position.real == 2).all()
    figures = evaluate(go2(seconds=0.2), "none", "none", 24, 0, Compute()).figures
    assert [figures[f"crossed_{kind}"] for kind in ("slopes", "rough", "steps")] == [0, 0, 0]


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"name": "getup"}, "terrain is for walk"),
        ({"terrain": {"cell": 0.005, "tile": 100}}, "over 50,000,000 cells"),
        ({"terrain": {"cell": 0.2}}, "at least two cells"),
    ],
)
def test_terrain_that_cannot_be_is_refused(scenario, message):
    with pytest.raises(RondoError, match=message):
        go2(**scenario)
