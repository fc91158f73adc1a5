import shutil
from pathlib import Path

import rondo_launch as rondo

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_chasers_catch_an_evader_that_stands_still(tmp_path, monkeypatch):
    shutil.copy(EXAMPLES / "chase.py", tmp_path)
    monkeypatch.chdir(tmp_path)

    def still(readings):
        return 0 * readings["last_command"]

    assert rondo.evaluate("pursuit", policy="chase.py:chase", opponent=still, episodes=20)["win_rate"] > 0.8
