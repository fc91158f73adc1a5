"""Maps become walls. Each is checked cell by cell against the picture or the text that it was made from."""

import numpy as np
import pytest
from PIL import Image

from rondo_core.errors import RondoError
from rondo_core.maps import read_map
from rondo_launch.recipes.recipe import load_recipe

ROWS = ["@@@@@@@@", "@..T...@", "@.G@.S.@", "@......@", "@@@W@@.@", "@.@....@"]
MOVING_AI = "type octile\nheight 6\nwidth 8\nmap\n" + "\n".join(ROWS) + "\n"


def free_at(arena, x, y):
    (length, width), walls = arena
    inside = (abs(x) < length / 2) & (abs(y) < width / 2)
    return inside & ~np.any([(abs(x - a) < c / 2) & (abs(y - b) < d / 2) for a, b, c, d in walls] or [0 * inside], 0)


def picture():
    """A room of 3 m by 2 with a pillar towards its top left, in the grey of the unknown, as the map saver has it."""
    pixels = np.full((60, 80), 205, np.uint8)
    pixels[9:51, 9:71] = 0
    pixels[10:50, 10:70] = 254
    pixels[16:24, 20:26] = 0
    return pixels


def ros_map(folder, pixels, name="lab map.pgm", **keys):
    Image.fromarray(pixels).save(folder / name)
    keys = {"image": name, "resolution": 0.05, "origin": [-1, -2, 0], "negate": 0, "occupied_thresh": 0.65} | keys
    (folder / "map.yaml").write_text(
        "".join(f"{key}: {value}\n" for key, value in ({"free_thresh": 0.25} | keys).items())
    )
    return folder / "map.yaml"


def cell_centres(yaw=0.0):
    rows, columns = np.mgrid[:60, :80]
    places = -1 - 2j + np.exp(1j * yaw) * 0.05 * (columns + 0.5 + 1j * (59.5 - rows))
    return places.real, places.imag


@pytest.mark.parametrize("text", [MOVING_AI, "\ufeff" + MOVING_AI.replace("\n", "\r\n") + "\r\n", MOVING_AI.strip()])
def test_a_moving_ai_map_is_centred_with_its_first_row_on_top(tmp_path, text):
    (path := tmp_path / "den.MAP").write_bytes(text.encode())
    rows, columns = np.mgrid[:6, :8]
    expected = np.array([[cell in ".GS" for cell in row] for row in ROWS])
    expected[5, 1] = False  # Nothing can get there.
    assert (free_at(read_map(path, 0.5), 0.5 * (columns - 3.5), 0.5 * (2.5 - rows)) == expected).all()


@pytest.mark.parametrize(
    ("pixels", "keys"),
    [
        (picture(), {}),
        (picture(), {"free_thresh": 0.196, "mode": "scale"}),
        (255 - picture(), {"negate": "true"}),
        (np.select([picture() == 254, picture() == 0], [0, 100], 255).astype(np.uint8), {"mode": "raw"}),
        (picture()[..., None].repeat(3, 2), {"name": "map.PNG"}),
        (picture().astype(np.uint16) * 257, {"name": "deep.png"}),
        (np.dstack([np.full((60, 80), 254), 255 * (picture() == 254)]).astype(np.uint8), {"name": "clear.png"}),
    ],
)
def test_a_ros_map_keeps_its_frame_and_what_is_unknown_is_wall(tmp_path, pixels, keys):
    arena = read_map(ros_map(tmp_path, pixels, **keys), 0.6)
    assert (free_at(arena, *cell_centres()) == (picture() == 254)).all()
    assert arena[0] == (5, 3) and len(arena[1]) == 3


@pytest.mark.parametrize("yaw", [np.pi / 2, 0.4])
def test_a_map_is_turned_about_its_origin(tmp_path, yaw):
    arena = read_map(ros_map(tmp_path, picture(), origin=[-1, -2, yaw]), 0.6)
    assert (free_at(arena, *cell_centres(yaw)) != (picture() == 254)).sum() <= (30 if yaw == 0.4 else 0)


def test_a_ray_through_a_window_does_not_widen_the_arena(tmp_path):
    leaky = picture()
    leaky[30, 70:] = 254
    assert read_map(ros_map(tmp_path, leaky), 0.6) == read_map(ros_map(tmp_path, picture()), 0.6)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.map", MOVING_AI.replace("height 6", "height 7"), "has 6 rows, and gives its height as 7"),
        ("a.map", MOVING_AI.replace("@.G@", "@.G"), "row 3 has 7 cells"),
        ("a.map", MOVING_AI.replace("G", "x"), "row 3 has 'x'"),
        ("a.map", "\n".join(ROWS), "is no MovingAI map"),
        ("a.map", "height 99999\nwidth 99999\nmap\n.", "a map has from 1 to"),
        ("a.map", "height 1\nwidth 2\nmap\n@@", "no free space"),
        ("a.pgm", "P2", "and not its picture"),
        ("a.yaml", "image: gone.pgm\nresolution: 0.05\norigin: [0, 0, 0]", "line 1: image: cannot read .*gone.pgm"),
        ("a.yaml", "image: a.yaml\nresolution: 0.05\norigin: [0, 0, 0]", "no whole picture"),
        ("a.yaml", "image: a.pgm\nresolution: 0\norigin: [0, 0, 0]", "line 2: resolution"),
    ],
)
def test_a_bad_map_is_refused_with_the_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(RondoError, match=cause):
        read_map(tmp_path / name, 0.6)


def test_a_map_far_from_its_origin_or_full_of_specks_is_refused(tmp_path):
    with pytest.raises(RondoError, match="m from its origin"):
        read_map(ros_map(tmp_path, picture(), origin=[500_000, 0, 0]), 0.6)
    specks = np.full((900, 900), 254, np.uint8)
    specks[::8, ::8] = 0
    with pytest.raises(RondoError, match="over 10,000 walls"):
        read_map(ros_map(tmp_path, specks), 0.6)


def test_a_recipe_holds_its_map_and_no_longer_needs_the_file(tmp_path):
    (tmp_path / "den.map").write_text(MOVING_AI)
    (tmp_path / "den.yaml").write_text("base: navigation\nteams: [2, 0]\narena: {map: den.map}")
    recipe = load_recipe(str(tmp_path / "den.yaml"), ["arena.map_cell=1"])
    assert recipe.density is None and (recipe.arena.size, list(recipe.arena.walls)) == read_map(tmp_path / "den.map", 1)
    (tmp_path / "den.map").unlink()
    assert recipe.overridden(["teams=[3,0]"]).arena == recipe.arena
    (tmp_path / "empty.map").write_text("height 2\nwidth 2\nmap\n..\n..")
    other = recipe.overridden([f"arena.map={tmp_path / 'empty.map'}"])
    assert other.floor_plans(3, 0) == [tuple(read_map(tmp_path / "empty.map", 0.6)[1])] != [()]
    with pytest.raises(RondoError, match=r"leave arena\.size out"):
        recipe.overridden([f"arena.map={tmp_path / 'empty.map'}", "arena.size=[4,4]"])
    with pytest.raises(RondoError, match="are for navigation"):
        load_recipe("pursuit", ["arena.walls=[[0, 0, 1, 1]]"])
