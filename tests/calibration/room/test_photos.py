import av
import numpy as np
import pytest
from PIL import Image, ImageFilter

from rondo_calibration.images import read_image
from rondo_calibration.room.alignment import align
from rondo_calibration.room.photos import gather, upright
from rondo_calibration.room.sources import read_source
from rondo_core.errors import RondoError
from tests.calibration.room import cellar


def difference(path, other):
    return np.abs(read_image(path).astype(int) - read_image(other)).mean()


def test_untidy_photos_are_posed_in_metres(views, photos, tmp_path, capsys):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(photos / "01.jpg").rotate(90, expand=True).save(photos / "01.jpg", exif=exif, quality=95)
    (photos / "02.jpg").rename(photos / "02.JPG")
    for name in ("03.jpg", "07.jpg"):
        Image.open(photos / name).resize((480, 360), Image.LANCZOS).save(photos / name, quality=95)
    Image.open(photos / "04.jpg").filter(ImageFilter.GaussianBlur(4)).save(photos / "04.jpg")
    (photos / "05.jpg").write_bytes((photos / "05.jpg").read_bytes()[:2000])

    posed = read_source(photos, tmp_path / "copies")

    warnings = capsys.readouterr().err
    assert "04.jpg: blurred" in warnings and "05.jpg: unreadable" in warnings
    assert len(posed) == 10 and difference(posed[1].path, views[1].path) < 3
    to_arena = align(posed, cellar.BOARD).to_arena
    for view in posed:
        assert to_arena(view.position) == pytest.approx(views[int(view.name[:2])].position, abs=0.04)


def test_too_few_photos(photos, tmp_path):
    for path in sorted(photos.iterdir())[3:]:
        path.unlink()
    with pytest.raises(RondoError, match=r"too few views.* 3 photos"):
        read_source(photos, tmp_path / "copies")


@pytest.mark.parametrize(("blur", "cause"), [(0, "overlap too little"), (6, "blurred")])
def test_photos_that_cannot_be_placed(tmp_path, blur, cause):
    rng = np.random.default_rng(0)
    for index in range(8):
        noise = Image.fromarray(rng.integers(0, 255, (30, 40), np.uint8)).resize((120, 90))
        noise.filter(ImageFilter.GaussianBlur(blur)).save(tmp_path / f"{index}.png")
    with pytest.raises(RondoError, match=cause):
        read_source(tmp_path, tmp_path / "copies")


def test_a_video_gives_its_sharp_frames_upright(views, tmp_path, monkeypatch):
    monkeypatch.setattr("rondo_calibration.room.photos.VIDEO_FRAMES", 8)
    with av.open(tmp_path / "walk.MOV", "w") as video:
        stream = video.add_stream("libx264", 30, width=300, height=400, options={"crf": "10", "preset": "ultrafast"})
        stream.set_display_rotation(-90)
        for view in views[:8]:
            sideways = Image.open(view.path).rotate(90, expand=True)
            for frame in (sideways.filter(ImageFilter.GaussianBlur(2)), sideways):
                video.mux(stream.encode(av.VideoFrame.from_image(frame)))
        video.mux(stream.encode())
    frames = gather(tmp_path / "walk.MOV", tmp_path / "copies")
    assert [frame.name for frame in frames] == [f"{index:05}.jpg" for index in range(1, 16, 2)]
    assert difference(frames[2].path, views[2].path) < 4


def test_a_file_that_is_no_video(tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    with pytest.raises(RondoError, match="not a video that Rondo reads"):
        read_source(tmp_path / "notes.mp4", tmp_path / "copies")


@pytest.mark.parametrize("suffix", ["JPG", "png", "tif", "webp"])
def test_exif_turns_a_photo_once(views, tmp_path, suffix):
    exif, path = Image.Exif(), tmp_path / f"sideways.{suffix}"
    exif[0x0112] = 6
    Image.open(views[0].path).rotate(90, expand=True).save(path, exif=exif, quality=95)
    assert np.abs(upright(read_image(path), path).astype(int) - views[0].picture()).mean() < 4


def test_a_photo_with_damaged_exif_is_kept(photos, tmp_path):
    Image.open(photos / "00.jpg").save(photos / "odd.png", exif=b"Exif\0\0nonsense")
    assert "odd.png" in {photo.name for photo in gather(photos, tmp_path / "copies")}
