import json
import subprocess
import sys

import pytest

from rondo_core.errors import RondoError


def test_summary(chase, replay):
    code, output, errors = replay(chase.write(episodes=3, names=("blue1", "\x1b[2J", "red1")))
    assert (code, errors) == (0, "")
    assert "Blue wins 2–1; mean time to capture 2.0 s" in output
    assert "3 guard stops (odom is stale)" in output
    assert "\x1b" not in output


def test_json_stands_alone_and_no_simulator_is_imported(chase, tmp_path):
    log = chase.write(steps=range(12))
    log.write_bytes(log.read_bytes()[:-20])
    script = """if True:
        import sys
        from rondo_launch.cli import main
        code = main(sys.argv[1:])
        assert not {"torch", "mujoco", "rondo_sim"} & set(sys.modules)
        sys.exit(code)"""
    flags = ["--json", "--report", "out/match.html", "--video", "out/match.mp4"]
    done = subprocess.run(
        [sys.executable, "-c", script, "replay", log, *flags], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["logs"][0]["complete"] is False
    assert "cut or damaged" in done.stderr
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["match.html", "match.mp4"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--report", "match.mcap"], "is an input"),
        (["--video", "link.mp4"], "is an input"),
        (["--report", "other.mcap"], r"should end in \.html"),
        (["--report", "."], "is a folder"),
        (["--video", "match.avi"], r"should end in \.mp4 or \.gif"),
        (["--video", "same.mp4", "--report", "same.mp4"], "its own file"),
    ],
)
def test_bad_outputs_are_refused_and_nothing_is_written(chase, replay, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link.mp4").symlink_to(log := chase.write(steps=[0]))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(RondoError, match=message):
        replay(log, *flags)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
