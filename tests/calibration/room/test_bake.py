from dataclasses import replace

import numpy as np
import pytest
import torch

from rondo_assets import shipped_rooms
from rondo_calibration.labs import LABS
from rondo_calibration.room import bake, faults
from rondo_calibration.room.capture import Similarity, unit
from rondo_calibration.room.check import check
from rondo_calibration.room.shells import composite, cross
from rondo_calibration.room.sightlines import draw_targets, robot_rays
from rondo_sim.sensors.camera.backdrop import room_colours
from rondo_sim.sensors.camera.room import Room, RoomInfo
from tests.calibration.room import cellar


@pytest.fixture(scope="module")
def nerf(tmp_path_factory):
    views = cellar.as_nerf(cellar.walk(16, arc=5.9, height=0.7)).views
    (photo,) = cellar.photograph(tmp_path_factory.mktemp("smooth"), views[5:6], fine=False)
    return replace(cellar.as_nerf([]), views=[*views[:5], photo, *views[6:15]])


@pytest.fixture(scope="module")
def room(nerf):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"SHELLS": 4, "FACE_SIZE": (16, 32), "FLOOR_SIZE": (64, 64), "BATCH": 4096}.items():
            patch.setattr(bake, name, value)
        return bake.bake(nerf, steps=80)


def test_torch_draws_what_training_draws():
    rng = np.random.default_rng(0)
    info = RoomInfo(clear=(1, 0.7, 0.9), margins=(0, 0.3, 1), floor=(1.5, 1.2), background=(0.1, 0.5, 0.9))
    opacity = rng.integers(0, 200, (3, 5, 6, 9, 1))
    shells = np.concatenate([opacity * rng.random((3, 5, 6, 9, 3)), opacity], -1).astype(np.uint8)
    room = Room(info, rng.integers(0, 255, (7, 5, 3), np.uint8), shells)
    origins, directions = rng.uniform((-2.5, -2.5, 0), 2.5, (4000, 3)), unit(rng.normal(size=(4000, 3)))
    origins[:1000] /= 4

    crossings = cross(info, (6, 9), torch.tensor(origins).float(), torch.tensor(directions).float())
    pictures = [torch.tensor(values).movedim(-1, 0) / 255 for values in (room.floor, room.shells)]
    colours, shares = composite(*pictures, torch.tensor(info.background), crossings)

    assert colours.numpy() == pytest.approx(room_colours(room, origins, directions), abs=0.012)
    assert shares.sum(0).numpy() == pytest.approx(1, abs=1e-4)


def test_a_robot_sees_the_room_without_the_board(room):
    rays = robot_rays(np.array([1.3, 1.3, 2]), 5000, np.random.default_rng(5))
    truth, _ = cellar.trace(*rays, fine=False, board=False)
    assert np.square(room_colours(room, *rays) - truth).mean() < 0.15 * truth.var(0).mean()
    above = np.random.default_rng(0).uniform((-0.37, -0.22, 1), (0.37, 0.22, 1), (500, 3))
    down = np.tile((0.0, 0, -1), (500, 1))
    squares, baked = cellar.trace(above, down)[0].mean(1), room_colours(room, above, down).mean(1)
    assert abs(np.polyfit(squares, baked, 1)[0]) < 0.1


def test_held_out_poses_are_not_baked(nerf):
    far = [replace(view, position=np.array([0, 0, 2.5])) if view.held_out else view for view in nerf.views]
    assert draw_targets(replace(nerf, views=far), 2000, None).origins[:, 2].max() < 1


def test_check_tells_a_bake_from_another_room(nerf, room):
    right, wrong = check(nerf, room), check(nerf, Room.plain())
    assert right.psnrs["nerf_psnr"] > 40 and right.psnrs["bake_psnr"] > 24 > wrong.psnrs["bake_psnr"]
    assert right.psnrs["bake_nine_ray_psnr"] > 24 > wrong.psnrs["bake_nine_ray_psnr"]
    assert any("below its NeRF" in warning for warning in wrong.warnings)


def warnings(nerf, front=np.inf):
    rays = robot_rays(nerf.clear, 3000, np.random.default_rng(0))
    depth = nerf.look(*rays).depth
    return " ".join(faults.Survey(nerf, *rays, depth, np.minimum(depth, front)).warnings())


def test_each_fault_is_named():
    views = cellar.walk(30, arc=6.1, height=0.6)
    tiny = [view.moved(Similarity(0.1, np.eye(3), np.zeros(3))) for view in views]
    assert warnings(cellar.as_nerf(views)) == ""
    assert "fog" in warnings(cellar.as_nerf(views), front=0.5)
    assert "wrong scale" in warnings(cellar.as_nerf(tiny))
    one_side = warnings(cellar.as_nerf(cellar.walk(10, arc=0.3)))
    assert "of the arena's floor" in one_side and "% towards +x" in one_side


def test_the_back_of_what_was_photographed_is_unseen():
    nerf = cellar.as_nerf(cellar.walk(10, arc=0.3))
    origins, directions = robot_rays(nerf.clear, 3000, np.random.default_rng(0))
    # Every ray ends on something at the centre, which all photos frame from +x.
    depth = np.full(len(origins), 0.2)
    unseen = faults.Survey(nerf, (0, 0, 0.45) - 0.2 * directions, directions, depth, depth).unseen
    assert unseen["-x"] < 0.1 and unseen["+x"] > 0.9


@pytest.mark.parametrize("name", LABS)
def test_shipped_rooms_are_small_and_say_that_they_are_synthetic(name):
    assert shipped_rooms()[name].stat().st_size < 700_000
    assert "synthetic" in Room.load(name).info.description
