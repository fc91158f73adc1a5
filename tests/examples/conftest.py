import shutil
from pathlib import Path

import pytest

from tests.launch.conftest import rondo  # noqa: F401


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    """A copy of the examples, outside the checkout."""
    shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
