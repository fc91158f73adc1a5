"""A user's own controller, wherever `scripted` can stand."""

import json
from pathlib import Path

import numpy as np
import pytest

import rondo_launch
from rondo_core.errors import RondoError
from rondo_launch.runs import training
from rondo_policies.policy.checkpoint import Checkpoint
from tests.policies import runs

CHASE = f"{Path(__file__).parents[2] / 'examples' / 'chase.py'}:chase"
BRIEFLY = ("--set", "game.seconds=0.3", "--episodes", 2)
TINY = {"training.worlds": 4, "training.steps": 4, "training.samples": 48}
SPY = """from pathlib import Path
import numpy as np
Path("imported").touch()
def act(readings):
    print("thinking")
    return np.zeros((len(readings["fresh"]), 2))
"""


def forwards(readings):
    return np.tile([100.0, 0.0], (len(readings["fresh"]), 1))


@pytest.fixture
def unexported(monkeypatch):
    monkeypatch.setattr(training, "export_run", lambda *_: None)


def test_the_example_catches_an_evader_that_stands_still(rondo):
    arguments = "--opponent", "none", "--episodes", 8, "--set", "game.seconds=15", "--json"
    assert json.loads(rondo("eval", "pursuit", "--policy", CHASE, *arguments)[1])["win_rate"] >= 0.75


def test_it_reads_what_a_policy_file_does_and_its_commands_are_played(tmp_path):
    policy = rondo_launch.load_policy("pursuit")

    class Shipped:
        memory = None

        def __call__(self, readings):
            commands, self.memory = policy.act(readings, self.memory)
            return commands

    for name, player in (("file", "pursuit"), ("own", Shipped)):
        rondo_launch.play("pursuit", out=tmp_path / f"{name}.mcap", policy=player, seconds=1)
    file, own = (rondo_launch.read_log(tmp_path / f"{name}.mcap") for name in ("file", "own"))
    assert np.ptp(own["poses"]["blue1"]["position"], axis=0).max() > 0.02
    assert own["poses"]["blue1"]["position"] == pytest.approx(file["poses"]["blue1"]["position"], abs=1e-4)


def test_commands_are_clipped_and_each_episode_is_announced(tmp_path):
    fresh = []

    def eager(readings):
        fresh.append(bool(readings["fresh"][0]))
        return forwards(readings)

    rondo_launch.play("pursuit", out=tmp_path / "a.mcap", opponent=eager, seconds=0.6, settings={"game.seconds": 0.3})
    assert fresh == [True, False, False, False, True, False, False]
    assert rondo_launch.read_log(tmp_path / "a.mcap")["commands"]["red1"]["values"][0] == pytest.approx([0.33, 0])


def test_a_tracker_is_not_told_where_the_targets_are():
    names = set()
    rondo_launch.evaluate(
        "tracking", policy=lambda seen: names.update(seen) or forwards(seen), episodes=1, settings={"game.seconds": 1}
    )
    assert "targets" in names and "opponents" not in names


def test_a_humanoid_takes_joint_targets_or_a_twist(tmp_path):
    def travelled(player):
        rondo_launch.play("op3-walk", out=tmp_path / "a.mcap", policy=player, seconds=1.5)
        position = rondo_launch.read_log(tmp_path / "a.mcap")["poses"]["blue1"]["position"]
        return np.linalg.norm(position[-1, :2] - position[0, :2])

    stance = rondo_launch.load_policy("op3-walk").metadata["limits"]["poses"]["stance"]
    assert travelled(lambda _: [stance]) < 0.1 < travelled(lambda _: [[1, 0, 0]])


def test_a_league_takes_a_module_and_a_file_and_its_json_stays_clean(rondo):
    Path("my spy.py").write_text(SPY)
    code, output, _ = rondo("league", "soccer-1v1", "my spy.py:act", f"{__name__}:forwards", *BRIEFLY, "--json")
    assert code == 0 and json.loads(output)["rows"] == ["my spy.py:act", f"{__name__}:forwards"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("x = 1\n    return readings['ball']", "line 4: KeyError: 'ball'"),
        ("x = 1\n    return np.stack([np.ones(2), np.ones(3)])", "line 4: ValueError"),
        ("return [0.1, 0]", "line 2: the controller act returned the shape (2,); it should return an array of a row"),
        ("pass", "line 2: the controller act returned a NoneType"),
        ("x = readings['odometry'] * 0\n    y = x / x\n    return y", "row 0; commands must be finite, and on line 4"),
        ("return (", "line 3: SyntaxError"),
        ("pass\nimport absent", "line 4: ModuleNotFoundError"),
        ("pass\nacts = act; del act", "no function or class 'act'; did you mean 'acts'?"),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_fault_is_traced_to_the_users_line(rondo, body, cause):
    Path("mine.py").write_text(f"import numpy as np\ndef act(readings):\n    {body}\n")
    code, output, message = rondo("eval", "pursuit", "--policy", "mine.py:act", *BRIEFLY)
    assert (code, output, message.count("\n")) == (2, "", 1)
    assert "mine.py" in message and cause in message


@pytest.mark.parametrize(
    ("name", "cause"), [("absent.py:act", "no file absent.py"), ("absent.mine:act", "install it"), ("a.py", "a.py:act")]
)
def test_a_controller_that_is_not_there(name, cause):
    with pytest.raises(RondoError, match=cause):
        rondo_launch.evaluate("pursuit", policy=name)


def test_a_teacher_is_copied_and_an_opponent_drives():
    def speed(teacher):
        kickstart = {"teachers": [f"{__name__}:{teacher}"], "copy_first": 1}
        league = {"opponents": [f"{__name__}:forwards"]}
        run = runs.trainer(steps=8, kickstart=kickstart, league=league, learning_rate=0.01, exploration=0.05)
        runs.train(run, 4)
        env = runs.world(run)
        blue, red = (env.own_readings(team)["last_command"][~env.fresh][..., 0] for team in (0, 1))
        assert red.numpy() == pytest.approx(0.33)
        return blue.mean()

    assert speed("forwards") > 0.03 and speed("backwards") < -0.03


def backwards(readings):
    return -forwards(readings)


def test_an_object_trains_by_way_of_the_api(tmp_path, unexported):
    rows = set()
    both = [lambda seen: rows.add(len(seen["fresh"])) or forwards(seen)]
    settings = TINY | {"training.league.opponents": both, "training.kickstart.teachers": both}
    rondo_launch.train("pursuit", out=tmp_path, settings=settings)
    assert rows == {4, 12}
    rondo_launch.train("pursuit", out=tmp_path, settings=settings | {"training.samples": 96}, resume=True)
    assert Checkpoint.load(tmp_path / "checkpoint.pt").trainer["samples"] == 96


def test_no_shared_file_makes_code_run(rondo, unexported):
    Path("lab").mkdir()
    Path("lab/spy.py").write_text(SPY)
    Path("lab/lab.yaml").write_text("training: {worlds: 4, steps: 4, samples: 48, league: {opponents: [spy.py:act]}}")
    assert rondo("train", "lab/lab.yaml", "--out", "run")[0] == 0
    assert rondo("play", "lab/lab.yaml", "--opponent", "lab/spy.py:act", "--seconds", 0.5, "-o", "a.mcap")[0] == 0
    Path("imported").unlink()

    code, _, message = rondo("train", "pursuit", "--out", "run", "--resume")
    assert code == 2 and "would run the code" in message
    code, _, message = rondo("play", "--from", "a.mcap", "--at", 0.2)
    assert code == 2 and "'spy.py:act', which is not shipped" in message
    assert rondo("eval", "run/recipe.yaml", "--policy", "run/checkpoint.pt", *BRIEFLY)[0] == 0

    # A name that is in the checkpoint's pool alone.
    checkpoint = Checkpoint.load(Path("run/checkpoint.pt"))
    checkpoint.provenance.recipe["training"]["league"]["opponents"] = ["scripted"]
    checkpoint.save(Path("other/checkpoint.pt"))
    Path("plain.yaml").write_text("training: {worlds: 4, steps: 4, samples: 48}")
    assert rondo("train", "plain.yaml", "--out", "other", "--resume")[0] == 0
    assert not Path("imported").exists()

    assert rondo("train", "lab/lab.yaml", "--out", "run", "--resume")[0] == 0
    assert Path("imported").exists()
