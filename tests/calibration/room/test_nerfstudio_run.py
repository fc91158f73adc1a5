import json

import numpy as np
import pytest

from rondo_calibration.room.nerfstudio_run import load_run
from rondo_core.errors import RondoError
from tests.calibration.room import cellar

CONFIG = """\
!!python/object:nerfstudio.engine.trainer.TrainerConfig
_target: !!python/name:nerfstudio.engine.trainer.Trainer ''
data: &id001 !!python/object/apply:pathlib.PosixPath
- transforms.json
method_name: nerfacto
experiment_name: !!python/object/apply:os.mkdir [MARK]
pipeline: !!python/object:nerfstudio.pipelines.base_pipeline.VanillaPipelineConfig
  datamanager: !!python/object:nerfstudio.data.datamanagers.parallel_datamanager.ParallelDataManagerConfig
    data: *id001
    dataparser: !!python/object:nerfstudio.data.dataparsers.nerfstudio_dataparser.NerfstudioDataParserConfig
      data: !!python/object/apply:pathlib.PosixPath []
      eval_mode: interval
      eval_interval: 8
  model: !!python/object:nerfstudio.models.nerfacto.NerfactoModelConfig
    num_levels: 7
    num_proposal_samples_per_ray: !!python/tuple [256, 96]
    proposal_net_args_list:
    - hidden_dim: 16
"""


@pytest.fixture
def run(views, photos, tmp_path):
    cellar.write_transforms(tmp_path / "transforms.json", views)
    run = tmp_path / "outputs/cellar/nerfacto/today"
    (run / "nerfstudio_models").mkdir(parents=True)
    (run / "nerfstudio_models/step-000000009.ckpt").touch()
    (run / "config.yml").write_text(CONFIG.replace("MARK", str(tmp_path / "ran")))
    (run / "dataparser_transforms.json").write_text(json.dumps({"transform": np.eye(4)[:3].tolist(), "scale": 0.5}))
    return run


def test_a_run_is_read_without_running_its_tags(run, tmp_path):
    nerf = load_run(tmp_path / "outputs", None, cellar.BOARD, (2, 2))
    assert not (tmp_path / "ran").exists()
    assert nerf.config["num_levels"] == 7 and nerf.config["num_proposal_samples_per_ray"] == [256, 96]
    assert [index for index, view in enumerate(nerf.views) if view.held_out] == [0, 8]
    assert nerf.from_arena(np.ones(3)) == pytest.approx(0.5 * cellar.ELSEWHERE(np.ones(3)), abs=0.03)


def held_out(run):
    return {view.path.name for view in load_run(run, None, cellar.BOARD, (2, 2)).views if view.held_out}


def test_a_colmap_run_is_split_by_colmaps_numbers_or_its_list(run, views, tmp_path):
    cellar.write_colmap(tmp_path / "sparse", views[::-1])
    config = CONFIG.replace("- transforms.json", f"- {tmp_path}")
    config = config.replace("NerfstudioDataParserConfig", "ColmapDataParserConfig\n      colmap_path: [sparse]")
    (run / "config.yml").write_text(config)
    assert held_out(run) == {"11.jpg", "03.jpg"}
    (tmp_path / "train_list.txt").write_text("\n".join(view.name for view in views[1:]))
    assert held_out(run) == {"00.jpg"}


def test_transforms_may_list_the_photos_that_were_trained_on(run, views, tmp_path):
    path, listed = tmp_path / "transforms.json", [f"./images/{view.name}" for view in views[:-1]]
    path.write_text(json.dumps(json.loads(path.read_text()) | {"train_filenames": listed}))
    assert held_out(run) == {"11.jpg"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("NerfactoModelConfig", "InstantNGPModelConfig", "Rondo bakes nerfacto and splatfacto"),
        ("- transforms.json", "- moved", "--data"),
        ("  model:", "  other:", "not a whole run"),
        ("[256, 96]", "[256, 96", "damaged"),
    ],
)
def test_runs_that_cannot_be_baked(run, old, new, message):
    (run / "config.yml").write_text((run / "config.yml").read_text().replace(old, new))
    with pytest.raises(RondoError, match=message):
        load_run(run, None, cellar.BOARD, (2, 2))
