"""An ordinary pitch through a camera, either side's view of it, and the simulated detector."""

import cv2
import numpy as np
import pytest
import torch
from pydantic import ValidationError

from rondo_core.errors import RondoError
from rondo_core.lens import FROM_OPTICAL
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.sensors.camera.detector import Detector, kinds
from rondo_sim.sensors.camera.scenery import renewed
from rondo_sim.world.state import Layout
from tests.sim.conftest import IDEAL
from tests.sim.test_vision import PERFECT, ball_centre, filmed, frame


def posed(places, headings, worlds=1, game=None, **camera):
    """Blue, red and the ball, in even light."""
    values = IDEAL | {"game": {"name": "soccer"} | (game or {}), "camera": PERFECT | {"boards": [1, 1]} | camera}
    env = Environment(Scenario.model_validate(values), worlds, 0, Compute())
    position, heading = (torch.tensor([each] * worlds, dtype=torch.complex64) for each in (places, [*headings, 1]))
    env.simulation.reset(env.fresh, Layout(position, heading, position[:, :0], 0 * position))
    env.follow_cameras(env.fresh)
    env.cameras.scenery.looks.light.zero_()
    return env


@pytest.mark.parametrize("yaw", [0, 0.7, 2])
def test_lines_fill_as_much_of_each_pixel_as_many_rays_find(yaw):
    looks = dict.fromkeys(["floor", "blue_goal", "red_goal"], "black") | {"lines": "white"}
    env = posed([-0.7 - 0.3j, -9, -8], [np.exp(1j * yaw), 1], looks=looks, pitch=0.55)
    cos, sin, width = np.cos(0.55), np.sin(0.55), float(env.cameras.scenery.looks.lines[0, 3])
    x, y, z = np.moveaxis(env.cameras.lens.resized(1920, 1440).rays() @ FROM_OPTICAL.T, -1, 0)
    ground = -0.7 - 0.3j + np.exp(1j * yaw) * (0.04 + (cos * x + sin * z + 1j * y) * 0.125 / (sin * x - cos * z))
    along, across = abs(ground.real), abs(ground.imag)
    gaps = [abs(abs(ground) - 0.3), np.maximum(along, across - 0.8), abs(np.maximum(along - 1.2, across - 0.8))]
    expected = (np.min(gaps, 0) < width / 2).reshape(30, 48, 40, 48).mean((1, 3))
    inside = ((along < 1.5) & (across < 1.1)).reshape(30, 48, 40, 48).all((1, 3))
    drawn = frame(env)[..., 0] / 255
    assert expected[inside].sum() > 5
    assert drawn[inside].sum() == pytest.approx(expected[inside].sum(), rel=0.08)
    assert np.corrcoef(drawn[inside], expected[inside])[0, 1] > 0.9


def test_a_ball_has_its_patches_over_the_share_that_was_drawn():
    looks = {"ball": {"colours": "red", "patches": "blue"}, "floor": "black"}
    env = posed([-0.3, -9, 0], [1, 1], worlds=8, looks=looks, size=[120, 90], pitch=0.3, boards=[0, 0])
    red, _, blue = env.seen(0)["image"][:, 0, 30:].float().sum((1, 2)).T
    shares = env.cameras.scenery.looks.patches[..., 3].amax(1)
    assert shares.max() - shares.min() > 0.1
    assert blue / (red + blue) == pytest.approx(shares, abs=0.06)


def test_each_episode_draws_one_of_the_colours():
    env = posed([-0.3, -9, 0], [1, 1], worlds=32, looks={"ball": ["lime", "#00f"]})
    assert {*map(tuple, env.seen(0)["image"][:, 0, 19, 20].tolist())} == {(0, 255, 0), (0, 0, 255)}


@pytest.mark.parametrize(
    ("looks", "error", "message"),
    [
        ({"bal": "white"}, RondoError, "no 'bal'; did you mean 'ball'"),
        ({"ball": "whit"}, ValidationError, "'whit' is no colour"),
        ({"floor": {"patches": "black"}}, RondoError, "only a ball has patches"),
    ],
)
def test_a_wrong_look_is_named(looks, error, message):
    with pytest.raises(error, match=message):
        filmed(looks=looks)


def test_a_team_with_swapped_looks_sees_what_the_other_would():
    blue, red, ball, facing = -0.6 + 0.2j, 0.4 + 0.1j, -0.1 + 0.1j, np.exp(-0.1j)
    real = posed([-red, -blue, -ball], [-1j, -facing], rooms=["hall"])
    swapped = posed([blue, red, ball], [facing, 1j], rooms=["hall"])
    scenery = swapped.cameras.scenery
    scenery.swap_sides(torch.ones(scenery.simulation.worlds, dtype=torch.bool))
    while not scenery.looks.swapped.all():
        scenery.looks = renewed(swapped.fresh, scenery._draw(), scenery.looks)
    scenery.looks.light.zero_()
    ours, theirs = swapped.seen(0), real.seen(1)
    assert ours["side"].tolist() == theirs["side"].tolist() == [[[1, 1]]]
    assert (ours["image"].int() - theirs["image"]).abs().float().mean() < 0.2
    assert (
        ours["image"].int() - posed([blue, red, ball], [facing, 1j], rooms=["hall"]).seen(0)["image"]
    ).abs().max() > 99


def test_without_walls_the_room_meets_the_carpet():
    walled, bare = (posed([1.0 + 0.8j, -9, -8], [1, 1], game={"walls": walls}, pitch=0) for walls in (True, False))
    assert frame(walled).min(-1).max() == 255 and frame(bare).max() < 130


def test_the_detector_finds_the_ball_where_it_is_drawn_and_only_then():
    rng, found = np.random.default_rng(0), 0
    env = posed([0, 0, 0], [1, 1], worlds=64, delay=[0, 0], looks={"blue_goal": "grey", "red_jersey": "black"})
    position = env.task.scatter(64).position
    position[:8] = torch.tensor([-0.5, 0, 0.5])
    heading = ((position[:, 2:] - position).sgn() * torch.tensor(np.exp(1j * rng.normal(0, 0.5, (64, 3))))).cfloat()
    env.simulation.reset(
        env.fresh, Layout(position, torch.where(heading == 0, 1, heading), position[:, :0], 0 * position)
    )
    env.follow_cameras(env.fresh)
    sightings, ball = Detector(env.cameras, 0)(), kinds(env.scenario).index("ball")
    for world, image in enumerate(env.seen(0)["image"][:, 0].numpy().astype(float)):
        orange = (image[..., 0] - image[..., 2] > 100).astype(np.uint8)
        whole = np.pi * float(sightings.pixels[world, ball] / 2) ** 2
        if not sightings.seen[world, ball]:
            assert orange.sum() < 0.5 * np.pi * (0.05 * 33 / abs(position[world, 2] - position[world, 0])) ** 2
        elif orange.sum() > 0.9 * whole and cv2.boundingRect(orange)[0] > 0 and not orange[:, -1].any():
            pixel = env.cameras.lens.project(sightings.point[world, ball].numpy() @ FROM_OPTICAL)
            np.testing.assert_allclose(ball_centre(image), pixel, atol=0.8)
            found += 1
        seen_from = position[world, 0] + 0.04 * heading[world, 0]
        assert complex(*sightings.centre[world]) == pytest.approx(complex(-seen_from / heading[world, 0]), abs=1e-3)
        assert complex(*sightings.forwards[world]) == pytest.approx(complex(1 / heading[world, 0]), abs=1e-3)
    assert found > 10 and 10 < (~sightings.seen[:, ball]).sum() < 40
