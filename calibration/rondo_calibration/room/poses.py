"""Where photos were taken, by COLMAP."""

import tempfile
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
import pycolmap
from PIL import Image

from rondo_calibration.images import read_image
from rondo_calibration.room.capture import MIN_VIEWS, View, unit
from rondo_calibration.room.colmap import views_of
from rondo_calibration.room.photos import Photo, shrunk, warn_skipped
from rondo_calibration.room.progress import progress_bar
from rondo_core.errors import RondoError

SIDE, FEATURES = 800, 1200
PARTNERS, GLANCE = 10, 400
"""Each photo is matched with the partners that share most of its coarsest features, of which a glance takes so many."""
RATIO = 0.8
USUAL_FOCAL = 0.8
SOFT = 0.2
"""A `sharpness` under which few features are found."""


def find_poses(photos: list[Photo], source: Path) -> list[View]:
    pycolmap.logging.minloglevel = int(pycolmap.logging.FATAL)
    pycolmap.set_random_seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder, database = Path(scratch), Path(scratch) / "features.db"
        _extract(photos, folder, database)
        _match(folder, database)
        models = _map(folder, database, len(photos))
    best = max(models, key=lambda model: model.num_reg_images(), default=None)
    posed = {Path(view.name).stem: view for view in (views_of(best, folder) if best else ())}
    if len(posed) < MIN_VIEWS:
        blurred = np.median([photo.sharpness for photo in photos]) < SOFT
        cause = "they are blurred; add light, and hold still" if blurred else "they overlap too little or lack detail"
        raise RondoError(
            f"too few views: only {len(posed)} of the {len(photos)} photos of {source} could be placed, as {cause}. "
            "Take a step between photos, and keep two thirds of each in the next"
        )
    warn_skipped({Path(p.name): "too little in common with the others" for p in photos if p.path.stem not in posed})
    pairs = [(photo, posed[photo.path.stem]) for photo in photos if photo.path.stem in posed]
    return [replace(view, name=p.name, path=p.path, lens=view.lens.resized(*p.size)) for p, view in pairs]


def _extract(photos: list[Photo], folder: Path, database: Path) -> None:
    options = pycolmap.FeatureExtractionOptions()
    options.sift.max_num_features, options.sift.peak_threshold = FEATURES, 0.003
    with progress_bar("Finding features", total=len(photos)) as bar:
        for camera in dict.fromkeys(photo.camera for photo in photos):
            group = [photo for photo in photos if photo.camera == camera]
            reader = pycolmap.ImageReaderOptions(default_focal_length_factor=group[0].focal or USUAL_FOCAL)
            for photo in group:
                name = f"{photo.path.stem}.bmp"
                grey = cv2.cvtColor(shrunk(read_image(photo.path), SIDE), cv2.COLOR_RGB2GRAY)
                Image.fromarray(grey).save(folder / name)
                pycolmap.extract_features(database, folder, [name], pycolmap.CameraMode.SINGLE, reader, options)
                with pycolmap.Database.open(database) as features:
                    if image := features.read_image_with_name(name):
                        reader.existing_camera_id = image.camera_id
                bar.update()


def _match(folder: Path, database: Path) -> None:
    """COLMAP's own matchers take many times as long on a CPU as one matrix product does."""
    with pycolmap.Database.open(database) as features:
        images, descriptors, glances = sorted(features.read_all_images(), key=lambda image: image.name), [], []
        for image in images:
            sizes = np.abs(np.linalg.det(features.read_keypoints(image.image_id)[:, 2:].reshape(-1, 2, 2)))
            descriptors.append(unit(features.read_descriptors(image.image_id).data.astype(np.float32) + 1e-6))
            glances.append(descriptors[-1][np.argsort(-sizes)[:GLANCE]])
        shared = np.zeros((len(images), len(images)))
        for one, other in progress_bar("Pairing photos", list(combinations(range(len(images)), 2))):
            shared[one, other] = shared[other, one] = len(_matches(glances[one], glances[other]))
        pairs = {(one, one + step) for step in (1, 2) for one in range(len(images) - step)}
        for one, partners in enumerate(np.argsort(-shared)[:, :PARTNERS]):
            pairs |= {(min(one, other), max(one, other)) for other in partners if other != one}
        for one, other in progress_bar("Matching", sorted(pairs)):
            matches = _matches(descriptors[one], descriptors[other])
            features.write_matches(images[one].image_id, images[other].image_id, matches)
    (folder / "pairs.txt").write_text("".join(f"{images[a].name} {images[b].name}\n" for a, b in sorted(pairs)))
    options = pycolmap.TwoViewGeometryOptions()
    options.ransac.random_seed, options.ransac.max_num_trials, options.ransac.min_num_trials = 0, 500, 30
    pycolmap.verify_matches(database, folder / "pairs.txt", options)


def _matches(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """The indices `[n, 2]` of unit descriptors that are each other's nearest, and pass Lowe's ratio test."""
    if not len(these) or not len(those):
        return np.zeros((0, 2), np.uint32)
    likeness, rows = these @ those.T, np.arange(len(these))
    nearest = likeness.argmax(1)
    best = likeness[rows, nearest]
    mutual = best >= likeness.max(0)[nearest]
    likeness[rows, nearest] = 0
    distinct = 1 - best < RATIO**2 * (1 - likeness.max(1))
    return np.c_[rows, nearest][mutual & distinct].astype(np.uint32)


def _map(folder: Path, database: Path, count: int) -> list[pycolmap.Reconstruction]:
    options = pycolmap.IncrementalPipelineOptions(random_seed=0, extract_colors=False, min_model_size=MIN_VIEWS)
    # Refining less often and less far takes a fraction of the time, and 40×30 pixels cannot show the difference.
    options.ba_global_frames_ratio = options.ba_global_points_ratio = 1.4
    options.ba_global_max_refinements, options.ba_global_max_num_iterations = 2, 30
    options.ba_local_max_refinements, options.ba_local_max_num_iterations = 1, 10
    with progress_bar("Placing photos", total=count) as bar:

        def began() -> None:
            bar.update(2 - bar.n)

        def placed() -> None:
            bar.update()

        models = pycolmap.incremental_mapping(database, folder, folder / "models", options, "", began, placed)
    return list(models.values())
