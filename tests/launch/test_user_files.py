"""Each kind of file that users write: a slip is traced to its line."""

import pytest

from rondo_core.colour import read_colour
from rondo_core.errors import RondoError
from rondo_core.lens import read_camera_info
from rondo_core.profile import read_profile
from rondo_launch.recipes.recipe import load_recipe
from rondo_ros.config.roster import read_roster
from rondo_sim.config.dynamics import read_dynamics

LENS = """image_width: 640
image_height: 480
camera_matrix:
  data: [500, 0, 320, 0, 500, 240, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  data: [0.1, 0, 0, 0, 0]
"""


def recipe(path):
    return load_recipe(str(path))


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (recipe, "teams: [3, 1]\ntraining:\n  steps: 8\n  wrlds: 4", "line 4: training.wrlds: unknown key"),
        (recipe, "training:\n  # why\n\n  discount: 0,99", "line 4: training.discount: should be a valid number"),
        (recipe, "teams:\n  - 3\n  - -1", "line 3: teams.1: should be greater"),
        (recipe, "teams: [3, 1]\ndescription:", "line 2: description: should be a valid string, not empty"),
        (recipe, "game:\n  name: soccer\n  goal_width: wide", "line 3: game.goal_width"),
        (recipe, "description: a\nrobot:\n  name: turtlebot", "line 3: robot.name: no robot"),
        (recipe, "description: a\nteams: [3, 0]", "line 2: teams: red needs"),
        (recipe, "description: a\nsensors:\n  delay: [0, 0.4]\nsenses: {timeout: 0.2}", "line 3: sensors.delay"),
        (recipe, "training:\n  worlds: 8\ngpu:\n  worlds: -1", "line 4: gpu.worlds: should be greater"),
        (read_roster, "blue:\n  - a\n  - name: b\n    mocap: 2b", "line 4: '2b' goes into a topic's name"),
        (read_roster, "blue:\n  - a\nred:\n  - b\n  - a", "line 5: 'a' is listed 2 times"),
        (read_profile, "robot: a\ncommand:\n  type: a/msg/B", "line 2: command.topic: is missing"),
        (read_dynamics, "robot: turtlebot3\nranges:\n  wheel_radius: 33", "line 3: ranges.wheel_radius"),
        (read_colour, "room: lab\ngamma: 22", "line 2: gamma: should be less"),
        (read_camera_info, LENS.replace("480", "0"), "line 2: image_height: should be greater"),
        (read_camera_info, LENS.replace("plumb_bob", "plumb bob"), "line 5: distortion_model"),
        (read_camera_info, LENS.replace("500, 0, 320", "500,5, 0, 320"), "line 3: camera_matrix"),
        (read_camera_info, LENS.replace("0.1, 0,", "0.1 0"), "line 6: distortion_coefficients"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("line") else "",
)
def test_a_slip_is_traced_to_its_line(tmp_path, read, text, message):
    (path := tmp_path / "lab.yaml").write_text(text)
    with pytest.raises(RondoError) as refusal:
        read(path)
    assert str(refusal.value).startswith(f"{path}, {message}")


def test_numbers_may_be_in_quotes(tmp_path):
    (path := tmp_path / "lab.yaml").write_text("format_version: '1'\ntraining: {worlds: '8'}")
    assert recipe(path).training.worlds == 8
    path.write_text(LENS.replace("500", "'500'").replace("1]", "'1']"))
    assert read_camera_info(path).fx == 500
