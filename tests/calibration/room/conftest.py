import shutil

import pytest

from tests.calibration.room import cellar


@pytest.fixture(scope="session")
def views(tmp_path_factory):
    return cellar.photograph(tmp_path_factory.mktemp("cellar"), cellar.walk())


@pytest.fixture
def photos(views, tmp_path):
    return shutil.copytree(views[0].path.parent, tmp_path / "images")
