import mujoco
import numpy as np
import pytest
import torch
from scipy import ndimage

from rondo_core.errors import RondoError
from rondo_core.rules import BLUE, RED
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.players.lineup import field
from rondo_sim.run.evaluation import evaluate
from rondo_sim.tasks.hide_and_seek.partitions import draw_partitions
from rondo_sim.world.builder import compose
from rondo_sim.world.state import Layout

PERFECT = ["sensors={position_noise: 0, heading_noise: 0, delay: [0, 0], dropout: 0}", "randomisation.push_speed=0"]
FAR_BOXES = [1.7 + 1.7j, -1.7 + 1.7j]


def staged(places, *settings):
    """With one wall along the y axis, from -0.5 to 0.5. The places are the robots' and then the boxes'."""
    recipe = load_recipe("hide-and-seek", [*PERFECT, "arena.walls=[[0, 0, 0.1, 1]]", *settings])
    env, position = Environment(recipe, 1, 0, Compute("planar")), torch.tensor([places], dtype=torch.complex64)
    env.starts = lambda _: Layout(position, torch.ones_like(position), position[:, :0], 0 * position)
    env._ended, env._layout_steps = env.fresh, 0
    return env, rest(env)


def rest(env):
    return env.step(*(torch.zeros(1, size, 2) for size in env.scenario.teams))


def test_sight_lines_end_where_mujocos_rays_do():
    walls = draw_partitions((4, 4), 6, 0.105, rng := np.random.default_rng(0))
    recipe = load_recipe("hide-and-seek", [f"arena.walls={[list(each) for each in walls]}", "game.sight=2.5"])
    model, area = compose(recipe).model, recipe.area
    data, boxes, yaws = mujoco.MjData(model), np.array([0.6 + 0.2j, -0.7 - 0.9j]), np.array([0.5, 2.0])
    data.qpos[2 : model.jnt_qposadr[model.joint("box1").id] : 9] = 5  # The robots are out of the way.
    for name, place, yaw in zip(recipe.arena.object_names, boxes, yaws, strict=True):
        data.joint(name).qpos = place.real, place.imag, 0.15, np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)
    mujoco.mj_forward(model, data)

    def clear(one, other):
        way = other - one
        start, ray = np.array([one.real, one.imag, 0.25]), np.array([way.real, way.imag, 0]) / abs(way)
        return not 0 <= mujoco.mj_ray(model, data, start, ray, None, 1, -1, np.zeros(1, np.int32)) < abs(way)

    viewers, targets = rng.uniform(-1.9, 1.9, (2, 40, 2)).view(complex)[..., 0]
    seen = area.sight.sees(viewers[None], targets[None, None], area.screens(boxes[None], np.exp(1j * yaws)[None]))[0]
    expected = [[clear(one, other) and abs(other - one) <= 2.5 for other in targets] for one in viewers]
    assert (seen == expected).all() and 0.1 < seen.mean() < 0.5


@pytest.mark.parametrize(
    ("second", "box", "sees"),
    [
        (0.5 - 0.9j, FAR_BOXES[0], True),
        (0.5 - 1.1j, FAR_BOXES[0], False),
        (-0.3, FAR_BOXES[0], False),
        (0.5 - 0.9j, 0.5 - 0.45j, False),
    ],
    ids=["near", "too far", "behind a wall", "behind a box"],
)
def test_it_takes_two_seekers_who_see_the_hider_at_once(second, box, sees):
    env, outcome = staged([0.5 + 0.5j, second, -1.5 - 1.5j, 0.5, box, FAR_BOXES[1]])
    assert env.readings(BLUE)["opponents"][0, :, 0, -1].tolist() == ([0, 0, 0] if sees else [1, 0, 0])
    assert outcome.result.item() == sees
    assert [event.robots for event in env.task.events(0)] == [("blue1", "red1")] * sees
    assert env.readings(RED)["opponents"][0, 0, :, -1].tolist() == [1, sees, 0]


def test_teammates_are_known_everywhere_and_boxes_only_nearby():
    env, _ = staged([1 + 1.7j, -1.7 - 1.7j, 1.7 - 1.7j, -1, *FAR_BOXES])
    readings = env.readings(BLUE)
    assert readings["teammates"][..., -1].all()
    assert readings["objects"][0, :, :, -1].tolist() == [[1, 0], [0, 0], [0, 0]]
    assert env.truth(BLUE)["opponents"][..., -1].all()


def test_a_found_hider_is_out_and_the_seekers_need_them_all():
    env, _ = staged([0.5 + 0.5j, 0.5 - 0.5j, -1.5, 0.5, 1.7 - 1.7j, *FAR_BOXES], "teams=[3,2]", "game.seconds=0.2")
    assert env.alive[0].tolist() == [True, True, True, False, True]
    assert [rest(env).result.item() for _ in range(2)] == [0, -1]
    assert env.task.figures(env.fresh)["captured_fraction"][0].item() == 0.5


def test_one_burger_can_push_a_box():
    env, _ = staged([-1.5 - 1.5j, -1.5, -1.5 + 1j, 0.5 - 1.2j, 1 - 1.2j, FAR_BOXES[0]])
    for _ in range(40):
        env.step(torch.zeros(1, 3, 2), torch.tensor([[[0.15, 0]]]))
    assert env.state.position[0, 4].real > 1.2


def test_walls_leave_a_way_to_everywhere():
    rng, marks = np.random.default_rng(1), np.arange(-1.85, 1.86, 0.05)
    for _ in range(50):
        walls, free = draw_partitions((4, 4), 8, 0.105, rng), np.ones((len(marks),) * 2, bool)
        for x, y, length, width in walls:
            free &= (
                np.hypot((abs(marks - x) - length / 2).clip(0)[:, None], (abs(marks - y) - width / 2).clip(0)) > 0.15
            )
        assert len(walls) >= 3 and ndimage.label(free)[1] == 1


def test_nothing_begins_in_a_wall_or_in_sight_of_the_hider():
    env = Environment(load_recipe("hide-and-seek"), 40, 0, Compute("planar"))
    places, radii = env.state.position.numpy(), np.array([0.105] * 4 + [0.248] * 2)
    for world, own in enumerate(places):
        for x, y, length, width in env.simulation.floor_plans.arena(world).walls:
            assert (
                np.hypot((abs(own.real - x) - length / 2).clip(0), (abs(own.imag - y) - width / 2).clip(0)) > radii
            ).all()
    assert (abs(places[:, :, None] - places[:, None]) + np.eye(6) > radii[:, None] + radii).all()
    assert abs(places[:, :3] - places[:, 3:4]).min() > 1


def test_scripted_seekers_find_a_scripted_hider_and_random_ones_seldom_do():
    recipe = load_recipe("hide-and-seek")
    scripted, random = (evaluate(recipe, side, "scripted", 30, 0, Compute("planar")) for side in ("scripted", "random"))
    assert scripted.win_rate > 0.5 > 0.25 > random.win_rate


def test_the_scripted_hider_waits_until_it_sees_a_seeker():
    for seeker, flees in ((-0.4, False), (0.5 + 0.6j, True)):
        env, _ = staged([seeker, -1.5, -1.5 - 1.5j, 0.5, *FAR_BOXES])
        hider = field("scripted", env, RED)
        for _ in range(20):
            env.step(torch.zeros(1, 3, 2), hider.act())
        assert (env.state.position[0, 3].imag < -0.1) == flees


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("teams=[1,1]", "it takes 2 seekers"),
        ("teams=[33,1]", "up to 32 a side"),
        ("teams=[3,0]", "red needs at least 1"),
        ("arena.obstacles=2", "hide-and-seek has none"),
        ("camera.rooms=[plain]", "leave out camera"),
        ("arena.size=[1,1]", "has room for"),
    ],
)
def test_what_cannot_be_played_is_refused(setting, message):
    with pytest.raises(RondoError, match=message):
        Environment(load_recipe("hide-and-seek", [setting]), 1, 0, Compute("planar"))
