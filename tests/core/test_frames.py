"""A camera's picture, through each encoding, becomes the frame that the simulator draws for training."""

from array import array
from dataclasses import replace
from functools import cache
from types import SimpleNamespace as Message

import av
import cv2
import numpy as np
import pytest
import torch

from rondo_core.arena import Arena, PlayingArea
from rondo_core.camera import Camera
from rondo_core.colour import ColourFit
from rondo_core.errors import RondoError
from rondo_core.frames import Framer
from rondo_core.lens import Lens
from rondo_sim.sensors.camera.backdrop import pack
from rondo_sim.sensors.camera.renderer import Renderer, Views
from rondo_sim.sensors.camera.room import Room
from rondo_sim.sensors.camera.shapes import SPHERE, Shapes
from tests.sim.test_vision import bare

LENS = Lens(width=640, height=480, fx=530, fy=530, cx=325, cy=235, distortion=(-0.2, 0.05))
CAMERA = Camera(lens=LENS, position=(0, 0, 0.125))
# Floor and sky are one grey. A room gets one ray a pixel, so a sharper horizon than any bake's would be jagged.
ROOM = replace(Room.plain(0.4), floor=np.full((2, 2, 3), 102, np.uint8))
TOLERANCE = 3
FFMPEG_NAMES = {
    "rgb8": "rgb24",
    "bgr8": "bgr24",
    "rgba8": "rgba",
    "bgra8": "bgra",
    "yuyv": "yuyv422",
    "yuv422_yuy2": "yuyv422",
    "uyvy": "uyvy422",
    "yuv422": "uyvy422",
    "nv12": "nv12",
    "nv21": "nv21",
}


@cache
def draw(lens):
    """Four coloured balls, from 0.4 to 1.3 m away, before the arena's boards."""
    places = np.array([[0.4, 0.12, 0.05], [0.7, -0.25, 0.05], [1.3, 0.1, 0.05], [0.9, 0.4, 0.25]])
    paint = torch.tensor([[1, 0.45, 0, 1], [0.1, 0.2, 0.9, 1], [0.9, 0.1, 0.1, 1], [0.1, 0.8, 0.2, 1]])
    fields = {"kind": np.full(4, SPHERE), "body": np.ones(4, int), "position": places, "colour": None, "geom": None}
    shapes = Shapes(axes=np.tile(0.05 * np.eye(3), (4, 1, 1)), **fields)
    views = Views(
        poses=torch.tensor([[[0.0, 0, 0, 1, 0, 0, 0]] * 2]),
        viewer=torch.zeros(1, dtype=torch.int32),
        mount=torch.tensor([[0, 0, 0.125, np.cos(0.05), 0, np.sin(0.05), 0]], dtype=torch.float32),
        room=torch.zeros(1, dtype=torch.int32),
        light=torch.tensor([[-0.2, 0.1, 0.3]]),
        boards=torch.tensor([[0.9, 0.8, 0.6]]),
        paint=paint[None],
        **bare(4),
    )
    light = Renderer(lens, shapes, pack([ROOM], "cpu"), PlayingArea(Arena(size=(3, 2))), torch.device("cpu")).draw(
        views
    )[0]
    return (255 * light).round().byte().numpy()


def encode(picture, encoding, padding=0):
    """By FFmpeg, or as image_transport compresses, so that nothing is undone by the library that did it."""
    if encoding in ("jpeg", "png"):
        data = cv2.imencode(f".{encoding}", picture[..., ::-1])[1]
        return Message(format=f"rgb8; {encoding} compressed bgr8", data=array("B", data.tobytes()))
    height, width, _ = picture.shape
    frame = av.VideoFrame.from_ndarray(picture, "rgb24").reformat(format=FFMPEG_NAMES[encoding])
    length = width * {"rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4, "nv12": 1, "nv21": 1}.get(encoding.rstrip("8"), 2)
    planes = [np.frombuffer(plane, np.uint8).reshape(plane.height, -1)[:, :length] for plane in frame.planes]
    rows = np.pad(np.concatenate(planes), ((0, 0), (0, padding)), constant_values=255)
    return Message(encoding=encoding, width=width, height=height, step=rows.shape[1], data=array("B", rows.tobytes()))


def error(frame):
    """From the frame of training: the root mean square, in levels of 255."""
    assert (frame.shape, frame.dtype) == ((30, 40, 3), np.uint8)
    return np.sqrt(np.mean((frame.astype(float) - draw(LENS.resized(40, 30))) ** 2))


def test_the_tolerance_tells_a_swap_of_channels_and_a_quarter_of_a_pixel():
    assert error(draw(LENS.resized(40, 30))[..., ::-1]) > 2 * TOLERANCE
    assert error(Framer(CAMERA).frame(encode(np.roll(draw(LENS), 4, 0), "rgb8"))) > TOLERANCE


@pytest.mark.parametrize("encoding", [*FFMPEG_NAMES, "jpeg", "png"])
@pytest.mark.parametrize("padding", [0, 37])
def test_every_encoding_gives_the_frame_of_training(encoding, padding):
    frame = Framer(CAMERA).frame(encode(draw(LENS), encoding, padding))
    assert error(frame) < TOLERANCE
    assert abs(frame - draw(LENS).reshape(30, 16, 40, 16, 3).mean((1, 3))).mean() < 1


@pytest.mark.parametrize(("size", "encoding"), [((40, 30), "png"), ((133, 99), "bgr8"), ((330, 248), "jpeg")])
def test_any_size(size, encoding):
    framer = Framer(CAMERA)
    assert error(framer.frame(encode(draw(LENS.resized(*size)), encoding))) < TOLERANCE
    assert not framer.cropped


@pytest.mark.parametrize("margins", [(0, 107), (80, 0)])
def test_another_shape_is_cropped_to_its_middle(margins):
    framer, picture = Framer(CAMERA), np.pad(draw(LENS), [*((each, each) for each in margins), (0, 0)])
    assert error(framer.frame(encode(picture, "rgb8"))) < TOLERANCE
    assert framer.cropped


@pytest.mark.parametrize(
    "own",
    [
        Lens(width=320, height=180, fx=150, fy=152, cx=150, cy=95, distortion=(-0.1, 0.01, 0.002)),
        Lens(width=240, height=180, fx=135, fy=135, cx=123, cy=87, model="equidistant", distortion=(0.03,)),
    ],
)
def test_another_lens_is_remapped_to_the_trained_one(own):
    message = encode(draw(own), "yuyv")
    assert error(Framer(CAMERA).frame(message)) > 3 * TOLERANCE
    assert error(Framer(CAMERA, own).frame(message)) < TOLERANCE
    assert error(Framer(CAMERA, own.resized(2 * own.width, 2 * own.height)).frame(message)) < TOLERANCE
    with pytest.raises(RondoError, match=f"calibrated at {own.width} × 180"):
        Framer(CAMERA, own).frame(encode(draw(own)[:, :180].copy(), "rgb8"))


def test_a_narrow_view_is_refused_and_a_camera_of_the_same_make_is_not():
    camera = CAMERA.model_copy(update={"lens": Lens(width=640, height=480, fx=530, fy=530, cx=319.5, cy=239.5)})
    Framer(camera, Lens(width=640, height=480, fx=545, fy=545, cx=332, cy=230))
    with pytest.raises(RondoError, match="too narrow: it spans 34° × 25°, and misses 75% of the 62° × 49°"):
        Framer(camera, Lens(width=640, height=480, fx=1060, fy=1060, cx=319.5, cy=239.5))


def test_colours_are_mapped_to_the_rooms():
    swap = ColourFit(matrix=((0, 0, 1), (0, 1, 0), (1, 0, 0)))
    assert error(Framer(CAMERA, colour=swap).frame(encode(draw(LENS)[..., ::-1].copy(), "rgb8"))) < TOLERANCE


def test_the_format_gives_the_order_of_a_compressed_pictures_channels():
    data = cv2.imencode(".jpg", draw(LENS))[1].tobytes()
    assert error(Framer(CAMERA).frame(Message(format="rgb8; jpeg compressed rgb8", data=data))) < TOLERANCE
    assert error(Framer(CAMERA).frame(Message(format="jpeg", data=data))[..., ::-1]) < TOLERANCE


NOISE = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)


@pytest.mark.parametrize(
    ("encoding", "changes", "message"),
    [
        ("rgb8", {"encoding": "mono8"}, "is grey"),
        ("rgb8", {"encoding": "bayer_rggb8"}, "Bayer"),
        ("rgb8", {"encoding": "8UC3"}, "has the encoding '8UC3'; set the driver to one of rgb8"),
        ("rgb8", {"height": 49}, "too few for 64 × 49 in rgb8"),
        ("rgb8", {"step": 64}, "rows of 64, too few"),
        ("rgb8", {"width": 0}, "from 1 to 16,000,000 pixels"),
        ("yuyv", {"width": 63}, "odd side"),
        ("jpeg", {"format": "bayer_rggb8; jpeg compressed bayer_rggb8"}, "Bayer"),
        ("jpeg", {"data": cv2.imencode(".jpg", NOISE[..., 0])[1].tobytes()}, "is grey"),
        ("jpeg", {"data": cv2.imencode(".jpg", NOISE)[1].tobytes()[:1500]}, "no whole JPEG or PNG"),
        ("png", {"data": cv2.imencode(".png", NOISE)[1].tobytes()[:1500]}, "no whole JPEG or PNG"),
        ("jpeg", {"data": b"", "format": "h264"}, "its format is 'h264'"),
    ],
)
def test_a_picture_that_is_of_no_use(encoding, changes, message):
    with pytest.raises(RondoError, match=message):
        Framer(CAMERA).frame(Message(**vars(encode(NOISE, encoding)) | changes))
