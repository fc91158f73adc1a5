import numpy as np
import pytest

from rondo_core.colour import ColourFit, read_colour
from rondo_core.errors import RondoError

TEXT = "format_version: 1\ngamma: 2\nmatrix: [[2, 0.5, 0], [0, 1, 0], [0, -1, 1]]\noffset: [0, 0.1, 0]\n"


def test_a_file_means_its_formula(tmp_path):
    (tmp_path / "colour.yaml").write_text(TEXT)
    image = np.random.default_rng(0).integers(0, 256, (2, 30, 40, 3), np.uint8)[:, ::-1]
    red, green, blue = np.moveaxis(image / 255, -1, 0) ** 2
    expected = 255 * np.stack([2 * red + 0.5 * green, green + 0.1, blue - green], -1).clip(0, 1)
    mapped = read_colour(tmp_path / "colour.yaml").apply(image)
    assert mapped.dtype == np.uint8
    assert np.abs(mapped - expected).max() < 0.501
    assert (ColourFit().apply(image) == image).all()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version: 1", "version: 2", "upgrade Rondo"),
        ("offset: [0, 0.1, 0]", "", "has no 'offset'"),
        ("gamma: 2", "gamma: .nan", "gamma"),
        (", [0, -1, 1]", "", "matrix"),
        ("0.1", "25", "offset"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, old, new, message):
    (tmp_path / "colour.yaml").write_text(TEXT.replace(old, new))
    with pytest.raises(RondoError, match=message):
        read_colour(tmp_path / "colour.yaml")
