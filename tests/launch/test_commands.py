import json
import re
import subprocess
import sys
from pathlib import Path

import av
import pytest

from rondo_assets import POLICIES
from rondo_core.errors import RondoError
from rondo_core.lens import Lens, write_camera_info
from rondo_core.policy_file import PolicyFile
from rondo_launch.commands import demo
from rondo_launch.commands.eval import summary
from rondo_launch.matches.sides import sides
from rondo_launch.recipes.recipe import Recipe, load_recipe

SHIPPED = [
    *("go2-walk", "hide-and-seek", "hide-and-seek-opponent", "hide-and-seek-silent", "hide-and-seek-silent-opponent"),
    *("navigation", "op3-getup", "op3-kick", "op3-soccer", "op3-soccer-2v2"),
    *("op3-soccer-pixels", "op3-soccer-vision", "op3-walk"),
    *("pursuit", "pursuit-crazyflie", "pursuit-evader", "pursuit-league", "pursuit-lidar"),
    *("pursuit-swarm", "pursuit-vision"),
    *("soccer-1v1", "soccer-2v2", "soccer-5v5", "soccer-pixels", "soccer-vision", "t1-walk", "tracking"),
]
LIDAR = {"sensors": {"lidar": {}}}
ON_LEGS = [{"game": {"name": name}, "robot": {"name": "op3"}} for name in ("walk", "getup")]


def test_help_imports_nothing_heavy():
    code = "import sys, rondo_launch.cli; print(*{'torch', 'mujoco', 'numpy', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""


def test_a_games_own_figure_is_printed_whatever_its_name_begins_like():
    rates = dict.fromkeys(("win_rate", "loss_rate", "draw_rate", "teammate_contact_rate"), 0.25)
    usual = rates | {"episodes": 4, "win_rate_ci95": (0, 1), "mean_seconds": 2, "diverged_episodes": 0}
    assert summary(usual | {"loss": 0.5, "mean": 3, "covered": 7}).splitlines()[2:] == ["loss 0.5, mean 3, covered 7"]


@pytest.mark.slow
def test_the_demo_leaves_a_policy_a_log_a_video_and_a_report(rondo, monkeypatch):
    monkeypatch.setattr(demo, "EPISODES", 4)
    monkeypatch.setattr(demo, "SECONDS", 2)
    assert rondo("demo", "--minutes", 0.01, "--out", "my demo")[0] == 0
    folder = Path("my demo")
    assert PolicyFile(folder / "policy.onnx").sha256[:12] in (folder / "report.html").read_text()
    with av.open(folder / "match.mp4") as video:
        assert video.duration / av.time_base >= 2
    assert rondo("replay", folder / "match.mcap", "--verify", folder / "policy.onnx")[0] == 0
    assert rondo("eval", "pursuit", "--policy", folder, "--episodes", 1, "--set", "game.seconds=1")[0] == 0

    code, _, message = rondo("demo", "--out", folder)
    assert code == 2 and "already holds a run" in message


def test_eval_prints_one_json_object_and_repeats_with_its_seed(rondo):
    def scores(seed):
        return json.loads(rondo("eval", "pursuit", "--opponent", "none", "--episodes", 6, "--seed", seed, "--json")[1])

    first = scores(1)
    assert first["episodes"] == 6
    assert first["win_rate"] + first["loss_rate"] + first["draw_rate"] == pytest.approx(1)
    assert first["win_rate_ci95"][0] < first["win_rate"] <= first["win_rate_ci95"][1]
    assert first == scores(1) and first["mean_seconds"] != scores(2)["mean_seconds"]


def test_play_needs_no_arguments_and_overwrites_nothing_unasked(rondo):
    for seed in (0, 1):
        assert rondo("play", "pursuit", "--seconds", 1, "--seed", seed, "--set", "teams=[8,3]")[0] == 0
    assert Path("match.mcap").read_bytes() != Path("match-2.mcap").read_bytes()
    assert rondo("replay", "match.mcap", "--verify", "pursuit")[0] == 0


def test_list_and_doctor(rondo):
    shipped = json.loads(rondo("list", "--json")[1])
    rooms = ["basement", "hall", "office", "workshop"]
    robots = ["crazyflie", "go2", "op3", "t1", "target", "turtlebot3", "turtlebot3-waffle", "unicycle"]
    assert shipped == {
        "recipes": sorted(
            [*(name for name in SHIPPED if "opponent" not in name), "biped-soccer", "getup", "kick", "walk"]
        ),
        "robots": robots,
        "rooms": rooms,
        "policies": SHIPPED,
    }
    assert re.search(r"turtlebot3-waffle  +TurtleBot3", rondo("list")[1])
    code, report, _ = rondo("doctor")
    assert code == 0 and "ok  mujoco backend" in report


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train persuit", "did you mean 'pursuit'"),
        ("train pursuit --set trainng.worlds=8", "trainng: unknown key; did you mean 'training'"),
        ("train pursuit --set training.wrlds=8", "training.wrlds: unknown key; did you mean 'worlds'"),
        ("train pursuit --set training.discount=1.5", "training.discount: should be less than 1, not 1.5"),
        ("train pursuit --set training.scheme=two_stage", "'two-stage'"),
        ("train pursuit --set training=3", "training: should be a section"),
        ("train pursuit --set teams", "KEY=VALUE"),
        ("train pursuit --set teams=[3,", "--set teams, line 1"),
        ("train pursuit --set teams=[0,1]", "teams.0: should be greater than or equal to 1"),
        ("train pursuit --set randomisation.mass=[2,1]", "randomisation.mass: should be [low, high]"),
        ("train pursuit --set robot.name=turtlebot", "did you mean 'turtlebot3'"),
        ("train pursuit --set robot.mjcf=absent.xml", "absent.xml"),
        ("train pursuit --backend wrap", "did you mean 'warp'"),
        ("train pursuit --device tpu", "no 'tpu'"),
        ("train pursuit --set game.name=socer", "did you mean 'soccer'"),
        ("train soccer-1v1 --set game.goal_widht=1", "game.goal_widht: unknown key; did you mean 'goal_width'"),
        ("train soccer-1v1 --set rewards.capture=1", "rewards.capture: unknown key"),
        ("train soccer-1v1 --set arena.obstacles=2", "no obstacles"),
        ("train soccer-1v1 --set teams=two", "teams: should be a valid tuple"),
        ("train soccer-1v1 --set training.league.pool=0.9", "add up to at most 1"),
        ("train soccer-1v1 --set training.warm_start=absent", "absent: No such file"),
        ("train soccer-1v1 --set training.logged_starts.logs=[absent.mcap]", "absent.mcap"),
        ("eval pursuit --set teams=[3,0]", "red needs at least 1 robot"),
        ("eval soccer-1v1 --policy pursuit", "plays pursuit, not soccer"),
        ("eval pursuit --opponent pursuit", "plays the pursuers"),
        ("eval op3-soccer --policy soccer-1v1", "made for the robot 'turtlebot3'"),
        ("eval op3-walk --policy scripted", "no scripted player"),
        ("eval pursuit-swarm --set teams=[3000,3000] --set density.area=0.2", "set density.area to at least"),
        ("eval pursuit-swarm --set teams=[20000,1]", "less than or equal to 10000"),
        ("eval soccer-1v1 --set robot.planar=true", "a ball or objects need real wheels"),
        ("train op3-walk --set camera={}", "nothing to look at"),
        ("league soccer-1v1 soccer-vision scripted", "name a recipe that has `camera`"),
        ("league soccer-1v1 scripted", "needs two players"),
        ("league soccer-1v1 scripted random --heatmap map.gif", "should end in .png"),
        ("eval pursuit --policy absent.onnx", "no policy 'absent.onnx'"),
        ("eval pursuit --policy .", "has no policy.onnx"),
        ("play pursuit -o match.mp4", "should end in .mcap"),
        ("train pursuit --set teams=[true,1]", "teams.0: should be a number, not True"),
        ("train op3-walk --set training.fallen_starts=true", "training.fallen_starts: should be a number"),
        ("export . -o policy.onnx", "has no checkpoint.pt"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing_behind(rondo, arguments, cause):
    code, output, message = rondo(*arguments.split())
    assert (code, output, message.count("\n")) == (2, "", 1)
    assert cause in message
    assert not list(Path().iterdir())


def test_a_recipes_paths_are_relative_to_its_file(tmp_path):
    path = tmp_path / "lab.yaml"
    path.write_text("robot:\n  mjcf: models/burger.xml\ntraining:\n  # worlds: 4\n")
    assert load_recipe(str(path)).robot.mjcf == str(tmp_path.resolve() / "models" / "burger.xml")


def test_a_recipe_holds_its_calibration_and_finds_its_rooms(tmp_path):
    lens = Lens(width=320, height=240, fx=200, fy=201, cx=160, cy=120, distortion=(0.1, 0, 0, 0, 0))
    write_camera_info(tmp_path / "my camera.yaml", lens)
    (tmp_path / "lab.yaml").write_text("camera:\n  lens: my camera.yaml\n  rooms: [plain, lab.room]\n")
    stored = load_recipe(str(tmp_path / "lab.yaml")).model_dump(mode="json")
    (tmp_path / "my camera.yaml").unlink()
    camera = Recipe.model_validate(stored).camera
    assert camera.lens == lens and camera.rooms == ("plain", str(tmp_path.resolve() / "lab.room"))


def test_a_recipes_gpu_section_applies_there_alone_and_is_checked_everywhere(tmp_path):
    path = tmp_path / "lab.yaml"
    path.write_text("training: {worlds: 8, steps: 4}\ngpu: {worlds: 4096, epochs: 5}\n")
    scaled = load_recipe(str(path), ["training.epochs=3"], "cuda:0").training
    assert (scaled.worlds, scaled.steps, scaled.epochs) == (4096, 4, 3) and load_recipe(str(path)).training.worlds == 8
    path.write_text("gpu: {wrlds: 4096}\n")
    with pytest.raises(RondoError, match=r"line 1: gpu\.wrlds"):
        load_recipe(str(path))


def test_null_takes_a_section_away():
    assert load_recipe("soccer-vision", ["camera=null"]).camera is None


def test_a_lens_that_folds_back_is_refused(rondo):
    write_camera_info(Path("bad.yaml"), Lens(width=40, height=30, fx=20, fy=20, cx=20, cy=15, distortion=(-1,)))
    code, _, message = rondo("train", "soccer-vision", "--set", "camera.lens=bad.yaml")
    assert code == 2 and "folds back" in message


def test_a_recipe_with_a_camera_plays_a_policy_with_one_and_warns_of_another_mounting(rondo):
    Path("lab.yaml").write_text("game: {name: soccer, seconds: 0.2}\nteams: [1, 1]\ncamera: {pitch: 0.3}\n")
    code, _, message = rondo("eval", "lab.yaml", "--episodes", 1)
    assert code == 0 and "another lens or mounting" in message


def test_a_pitch_is_scaled_to_the_teams_that_are_set():
    assert load_recipe("soccer-1v1", ["teams=[8,8]"]).arena.size == (5.5, 3.9)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_policy_is_the_output_of_its_shipped_recipe(name):
    made, recipe = PolicyFile(POLICIES / f"{name}.onnx").spec.provenance, load_recipe(name.removesuffix("-opponent"))
    sources = {recipe.training.warm_start, *recipe.training.kickstart.teachers} & {*SHIPPED}
    earlier = sum(PolicyFile(POLICIES / f"{source}.onnx").spec.provenance.samples for source in sources)
    assert Recipe.model_validate(made.recipe) == recipe
    assert made.samples - earlier == pytest.approx(recipe.training.samples, rel=0.01)


@pytest.mark.parametrize(
    "values",
    [
        {"density": {}},
        {},
        *({"game": {"name": name}} for name in ("soccer", "tracking", "navigation", "hide-and-seek")),
        {"camera": {}},
        *ON_LEGS,
        LIDAR,
    ],
)
def test_the_docs_list_every_key_with_its_default(values):
    def keys(values, prefix=""):
        for key, value in values.items():
            yield from keys(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]

    page = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text(encoding="utf-8")
    for key, value in keys(Recipe.model_validate(values).model_dump(mode="json")):
        fixed = values in ON_LEGS and key.startswith(("game.name", "robot.name", "teams", "arena"))
        assert fixed or f"| `{key}` | `{json.dumps(value)}` |" in page


def test_replay_does_not_write_over_its_profile(rondo, tmp_path):
    (profile := tmp_path / "mine.yaml").write_text("robot: turtlebot3")
    code, _, message = rondo("replay", "match.mcap", "--profile", profile, "--csv", profile)
    assert code == 2 and "would be overwritten" in message


@pytest.mark.parametrize(
    ("recipe", "changes", "expected"),
    [
        ("pursuit", ["teams=[1,1]"], "pursuit"),
        ("pursuit", ["team=red"], "pursuit-evader"),
        ("pursuit", ["game.motion_capture=false", "sensors.lidar.sectors=240"], "pursuit-lidar"),
        ("hide-and-seek", ["teams=[4,2]"], "hide-and-seek"),
        ("hide-and-seek", ["team=red"], "hide-and-seek-opponent"),
        ("pursuit-swarm", ["teams=[9,2]"], "pursuit-swarm"),
        ("pursuit-crazyflie", ["teams=[5,1]"], "pursuit-crazyflie"),
        ("soccer-1v1", ["teams=[3,3]"], "soccer-2v2"),
        ("soccer-2v2", ["teams=[2,1]", "team=red"], "soccer-1v1"),
        ("op3-soccer", ["teams=[2,2]"], "op3-soccer-2v2"),
        ("walk", ["robot.name=go2"], "go2-walk"),
        ("op3-soccer-vision", [], "op3-soccer-vision"),
    ],
)
def test_a_recipe_of_the_users_is_played_by_the_shipped_policy_most_like_it(recipe, changes, expected):
    assert sides(load_recipe(recipe).overridden(changes), None, None, "none")[0].path.stem == expected


def test_a_recipe_is_laid_over_its_base_and_an_unknown_base_is_named_with_its_line(rondo, tmp_path):
    (file := tmp_path / "mine.yaml").write_text("base: t1-walk\ntraining: {worlds: 64}")
    mine, walk = load_recipe(str(file)), load_recipe("walk")
    assert (mine.robot.name, mine.training.worlds, mine.rewards) == ("t1", 64, walk.rewards)
    assert mine.training.phases == walk.training.phases and walk.rewards.steps > 0
    file.write_text("teams: [1, 0]\nbase: wlak")
    code, _, message = rondo("eval", file)
    assert code == 2 and "line 2" in message and "'walk'" in message
