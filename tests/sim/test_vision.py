import cv2
import mujoco
import numpy as np
import pytest
import torch
import warp as wp

from rondo_core.arena import Arena, PlayingArea
from rondo_core.errors import RondoError
from rondo_core.lens import FROM_OPTICAL
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.sensors.camera import augmentation as film
from rondo_sim.sensors.camera import renderer
from rondo_sim.sensors.camera.backdrop import pack, room_colours
from rondo_sim.sensors.camera.room import Room, RoomInfo
from rondo_sim.sensors.camera.shapes import visible_shapes
from rondo_sim.world.state import Layout
from tests.sim.conftest import IDEAL

PERFECT = dict.fromkeys(
    ["mount_offset", "mount_angle", "white_balance", "tone", "blur", "shutter", "noise", "paint"], 0
)
PERFECT |= {"delay": [0, 0], "exposure": [1, 1], "saturation": [1, 1]}
LENS = {"width": 640, "height": 480, "fx": 400, "fy": 410, "cx": 335, "cy": 228}


def room(floor=(40, 80, 120), margins=(0, 1), clear=(2, 2, 1)):
    info = RoomInfo(clear=clear, margins=margins, floor=(3, 3), background=(0, 1, 0))
    return Room(info, np.full((4, 4, 3), floor, np.uint8), np.zeros((len(margins), 5, 3, 5, 4), np.uint8))


def filmed(blue=-1, ball=0, worlds=1, **camera):
    """One robot that faces +x, alone on the pitch."""
    values = IDEAL | {"game": {"name": "soccer"}, "teams": [1, 0], "camera": PERFECT | camera}
    values["randomisation"] = IDEAL["randomisation"] | {"ball_size": [1, 1]}
    env = Environment(Scenario.model_validate(values), worlds, 0, Compute())
    position = torch.tensor([[blue, ball]] * worlds, dtype=torch.complex64)
    env.simulation.reset(env.fresh, Layout(position, torch.ones_like(position), position[:, :0], 0 * position))
    env.follow_cameras(env.fresh)
    return env


def bare(shapes):
    """The rest of one view: no carpet, lines or patches."""
    none = torch.zeros(1, 4)
    return {"turned": torch.ones(1), "floor": none, "lines": none, "patches": torch.zeros(1, shapes, 4)}


def frame(env):
    return env.seen(0)["image"][0, 0].numpy().astype(float)


def ball_centre(image):
    orange = np.clip(image[..., 0] - image[..., 2], 0, None) / np.maximum(image[..., 0], 1)
    moments = cv2.moments(np.where(orange > 0.05, orange, 0))
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"]


def test_a_ray_takes_each_shell_in_turn_and_then_the_floor_or_the_background():
    hall = room()
    hall.shells[0, 0] = [102, 0, 0, 102]  # 40% red at x = 2.
    hall.shells[1, 0, :, :2] = [0, 0, 255, 255]  # Opaque blue at x = 3, where y < -1.5.
    hall.shells[1, 4] = [51, 51, 51, 51]  # 20% white at z = 2.
    cases = [
        ([0, 0, 0.5], [1, 0, 0], [0.4, 0.6, 0]),
        ([0, -1.8, 0.5], [1, 0, 0], [0.4, 0, 0.6]),
        ([0, 0, 0.5], [-1, 0, 0], [0, 1, 0]),
        ([0, 0, 0.5], [0, 0, 1], [0.2, 1, 0.2]),
        ([0, 0, 0.5], [1, 0, -1], np.array([40, 80, 120]) / 255),
        ([0, 0, 0.5], [1, 0, -0.2], 0.6 * np.array([40, 80, 120]) / 255 + [0.4, 0, 0]),
        ([2.5, 0, 0.5], [-1, 0, 0], [0.4, 0.6, 0]),
        ([2.5, 0, 0.5], [0, 1, 0], [0, 1, 0]),
        ([9, -1.8, 0.5], [-1, 0, 0], [0, 0, 1]),
    ]
    origins, directions, expected = map(np.array, zip(*cases, strict=True))
    np.testing.assert_allclose(room_colours(hall, origins, directions), expected, atol=0.005)


def test_the_floor_is_read_bilinearly_in_the_arenas_frame():
    rng, hall = np.random.default_rng(0), room()
    hall.floor[:] = rng.integers(0, 256, hall.floor.shape)
    points = rng.uniform(-3, 3, (1, 200, 2)).astype(np.float32)
    expected = cv2.remap(np.float32(hall.floor) / 255, (points + 3) / 2, None, cv2.INTER_LINEAR)
    origins = np.pad(points, ((0, 0), (0, 0), (0, 1)), constant_values=0.3)
    np.testing.assert_allclose(room_colours(hall, origins, np.array([0, 0, -1])), expected, atol=0.025)


def test_a_room_is_stored_whole_and_a_damaged_one_is_named(tmp_path):
    hall, path = room(), tmp_path / "my lab.room"
    hall.shells[1, 2, 1] = 77
    hall.save(path)
    loaded = Room.load(path)
    assert loaded.info == hall.info and (loaded.shells == hall.shells).all() and (loaded.floor == hall.floor).all()
    whole = path.read_bytes()
    for content in (b"", whole[:-40], whole[:80] + bytes(20) + whole[100:]):
        path.write_bytes(content)
        with pytest.raises(RondoError, match=r"my lab\.room is damaged"):
            Room.load(path)
    Room(hall.info, hall.floor, hall.shells[:1]).save(path)
    with pytest.raises(RondoError, match="is damaged"):
        Room.load(path)
    Room(hall.info.model_construct(format_version=2), hall.floor, hall.shells).save(path)
    with pytest.raises(RondoError, match="upgrade Rondo"):
        Room.load(path)


def test_shapes_hide_each_other_as_mujocos_own_rays_say():
    rng = np.random.default_rng(1)
    kinds = ["sphere", "ellipsoid", "cylinder", "capsule", "box"] * 3

    def drawn_from(low, high):
        return " ".join(map(str, rng.uniform(low, high, 3)))

    geoms = "".join(
        f'<geom type="{kind}" size="{drawn_from(0.05, 0.25)}" pos="{drawn_from([1, -0.6, 0.4], [2.2, 0.6, 1.6])}" '
        f'euler="{drawn_from(0, 90)}" rgba="{drawn_from(0, 1)} 1"/>'
        for kind in kinds
    )
    model = mujoco.MjModel.from_xml_string(f"<mujoco><worldbody><body><freejoint/>{geoms}</body></worldbody></mujoco>")
    data = mujoco.MjData(model)
    data.qpos[:] = [0.1, 0, 0.05, *np.array([1, 0.03, 0.02, 0.05]) / np.linalg.norm([1, 0.03, 0.02, 0.05])]
    mujoco.mj_forward(model, data)
    lens, shapes = filmed(lens=LENS).cameras.lens, visible_shapes(model)
    zero = torch.zeros(1, 3)
    views = renderer.Views(
        poses=torch.tensor([[[*data.qpos], [0, 0, 0, 1, 0, 0, 0]]], dtype=torch.float32),
        viewer=torch.tensor([1], dtype=torch.int32),
        mount=torch.tensor([[0, 0, 1, 1, 0, 0, 0.0]]),
        room=torch.tensor([0], dtype=torch.int32),
        light=zero,
        **bare(len(shapes.geom)),
        boards=zero,
        paint=torch.tensor(np.pad(shapes.colour, ((0, 0), (0, 1)), constant_values=1)[None], dtype=torch.float32),
    )
    drawn = (
        renderer.Renderer(
            lens, shapes, pack([Room.plain(0)], "cpu"), PlayingArea(Arena(size=(50, 50))), torch.device("cpu")
        )
        .draw(views)[0]
        .numpy()
    )

    rays, hit, colours = lens.resized(160, 120).rays().reshape(-1, 3) @ FROM_OPTICAL.T, np.zeros(1, np.int32), []
    for ray in rays:
        mujoco.mj_ray(model, data, np.array([0, 0, 1.0]), ray, None, True, -1, hit)
        colours.append(model.geom_rgba[hit[0], :3] * (hit[0] >= 0))
    fine = np.reshape(colours, (30, 4, 40, 4, 3))
    expected = np.mean([fine[:, row, :, column] for row, column in renderer.SUBPIXELS], 0)
    assert expected.any(-1).mean() > 0.25
    assert (np.abs(drawn - expected).max(-1) > 1e-4).sum() <= 2  # A ray that grazes an edge may go either way.


@pytest.mark.parametrize(
    "lens", [{}, {"distortion": [-0.3, 0.09, 0.01, 0.01]}, {"model": "equidistant", "distortion": [0.05, 0.01]}]
)
def test_the_ball_appears_where_the_calibration_projects_it(lens):
    env = filmed(blue=-0.6, ball=0.3j, lens=LENS | lens, size=[80, 60], pitch=0.3, position=[0.04, 0.01, 0.2])
    offset, (cos, sin) = np.array([0.56, 0.29, 0.05 - 0.2]), (np.cos(0.3), np.sin(0.3))
    point = np.array([-offset[1], -sin * offset[0] - cos * offset[2], cos * offset[0] - sin * offset[2]])
    np.testing.assert_allclose(ball_centre(frame(env)), env.cameras.lens.project(point), atol=0.35)


def test_the_boards_stand_between_the_floor_and_the_room(tmp_path):
    room(floor=(255, 0, 0)).save(tmp_path / "a.room")
    env = filmed(blue=1.01 + 0.8j, rooms=[str(tmp_path / "a.room")], pitch=0, boards=[1, 1])
    red, green, blue = frame(env)[:, 10].T / 255
    pixels = env.cameras.lens.fy / 0.5  # For each metre, at the boards.
    rows = [(green - blue).sum(), (blue / blue.max()).sum(), (red - blue)[:19].sum(), (red - blue)[19:].sum()]
    assert rows == pytest.approx([15, 0.08 * pixels, 0.045 * pixels, 15 - 0.125 * pixels], abs=0.4)


def test_a_late_frame_shows_where_things_were(hold):
    prompt, late = filmed(), filmed(delay=[0.2, 0.2])
    hold(prompt, 3, blue=(0, 1)), hold(late, 5, blue=(0, 1))
    assert ball_centre(frame(late))[0] > 26
    np.testing.assert_allclose(frame(late), frame(prompt), atol=2)


def test_a_look_lasts_for_an_episode_and_each_world_has_its_own(tmp_path):
    for name, floor in (("a", (200, 0, 0)), ("b", (0, 0, 200))):
        room(floor).save(tmp_path / f"{name}.room")
    env = filmed(worlds=32, rooms=[str(path) for path in sorted(tmp_path.iterdir())], exposure=[0.5, 1])

    def floors():
        return env.seen(0)["image"][:, 0, -1, 0].int()

    first = floors()
    assert 8 <= (first[:, 0] > 0).sum() <= 24 and 100 <= first.sum(1).min() < 120 and 180 < first.sum(1).max() <= 200
    fresh = torch.arange(32) < 16
    env.follow_cameras(fresh)
    assert (floors() != first).any(1).tolist() == fresh.tolist()
    assert (env.seen(0, worlds=slice(3))["image"] == env.seen(0)["image"][:3]).all()


def test_film_blurs_and_adds_noise_by_the_amounts_asked_for():
    light = torch.full((2, 31, 41, 3), 0.2)
    light[0, 15, 20] = 1
    settings = film.ImageAugmentation(
        blur=torch.tensor([[0.5, 0.15], [0, 0]]),
        colour=torch.eye(3).repeat(2, 1, 1),
        tone=torch.zeros(2),
        noise=torch.tensor([0, 0.04]),
    )
    spot, grain = film.Developer(torch.Generator().manual_seed(0))(light, settings).numpy() - 51.0
    moments = cv2.moments(spot[..., 0])
    assert [moments[key] / moments["m00"] for key in ("mu20", "mu02")] == pytest.approx([0.5, 0.15], abs=0.01)
    assert grain.std() / 255 == pytest.approx(0.04, rel=0.05) and abs(grain.mean()) < 0.5


def test_an_arena_must_fit_in_its_rooms(tmp_path):
    room(clear=(1, 2, 1)).save(tmp_path / "small.room")
    with pytest.raises(RondoError, match=r"small.room has 2 × 4 m of clear floor"):
        filmed(rooms=[str(tmp_path / "small.room")])


def test_an_enlarged_room_looks_like_one_of_that_size(tmp_path):
    rng, paths = np.random.default_rng(0), [tmp_path / "small.room", tmp_path / "large.room"]
    floor, shells = rng.integers(256, size=(8, 8, 3), dtype=np.uint8), rng.integers(128, size=(2, 5, 3, 5, 4))
    for path, k in zip(paths, (1, 2), strict=True):
        info = RoomInfo(clear=(k, k, k / 2), margins=(0, k / 2), floor=(1.5 * k, 1.5 * k), background=(0, 1, 0))
        Room(info, floor, (shells + np.array([0, 0, 0, 127])).astype(np.uint8)).save(path)
    small, large = filmed(rooms=[str(paths[0])], enlarge=2), filmed(rooms=[str(paths[1])])
    np.testing.assert_allclose(frame(small), frame(large), atol=1)


@pytest.mark.parametrize("module", [renderer, film])
def test_the_same_kernels_compile_for_cuda(module, tmp_path):
    wp.compile_aot_module(module, arch=80, module_dir=tmp_path, use_ptx=True)
    assert any(b".entry" in path.read_bytes() for path in tmp_path.glob("*.ptx"))
