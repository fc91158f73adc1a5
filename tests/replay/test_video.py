import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from rondo_core.arena import Arena
from rondo_core.errors import RondoError
from rondo_core.log.format import Entrant
from rondo_core.log.writer import LogWriter
from rondo_replay.drawing.frames import match_frames
from rondo_replay.match.match import load_match
from rondo_replay.video.video import write_video
from tests.replay.outputs import decode


def places(picture, shows):
    """Where `shows(red, green, blue)` holds, x + iy in metres, in a 4 m square with 16 px around it."""
    height, width, _ = picture.shape
    rows, columns = np.nonzero(shows(*picture[height - width :].astype(int).transpose(2, 0, 1)))
    return (columns + 0.5 - width / 2 + 1j * (width / 2 - rows - 0.5)) * 4 / (width - 32)


def blue(red, green, blue):
    return (blue > 220) & (red < 120)


def red(red, green, blue):
    return (red > 220) & (green < 130)


def gold(red, green, blue):
    return (red > blue + 8) & (green > blue + 4) & (red < 200)


def test_mp4_shows_the_match_in_real_time(chase, tmp_path):
    write_video(load_match([chase.write()]), path := tmp_path / "12:30.mp4")
    with av.open(str(path)) as file:
        stream = file.streams.video[0]
        assert (stream.codec.name, stream.format.name, stream.average_rate) == ("h264", "yuv420p", 25)
        assert file.duration / 1e6 == pytest.approx(2 * (2 + 0.8), abs=0.1)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat"), "plays while it downloads"

    pictures = decode(path)
    for number in (10, 40):
        team = places(pictures[number], blue)
        assert team[team.imag > 0].mean() == pytest.approx(-0.2 + 0.2 * number / 25 + 0.5j, abs=0.025)
        assert places(pictures[number], red).mean() == pytest.approx(0.5 + 0.5j, abs=0.025)
    unseen, seen = (np.sum(abs(places(pictures[n], gold) - (0.25 + 0.5j)) < 0.07) for n in (20, 30))
    assert unseen == 0 < seen, "a sight line, from the first second on"
    assert len(places(pictures[52], gold)) > 2000, "the capture's flash"
    assert len(places(pictures[-15], gold)) < 200, "none for an escape"


def test_gif_is_small_and_loops_in_real_time(chase, tmp_path):
    write_video(load_match([chase.write(episodes=1)]), path := tmp_path / "clip.GIF")
    with Image.open(path) as clip:
        assert places(np.asarray(clip.convert("RGB")), red).mean() == pytest.approx(0.5 + 0.5j, abs=0.025)
        assert clip.info["loop"] == 0
        milliseconds = sum(frame.info["duration"] for frame in ImageSequence.Iterator(clip))
    assert milliseconds == pytest.approx(2800, abs=120)
    assert path.stat().st_size < 250_000


def test_frames_glide_within_an_episode_and_never_between_two(chase):
    frames = list(match_frames(load_match([chase.write()]), 400, 0.8))
    for frame in frames[::37]:
        assert frame.trails[0, -1] == pytest.approx(-0.2 + 0.2 * frame.clock + 0.5j)
        assert (np.diff(frame.trails[0].real) >= 0).all()
        assert frame.obstacles == [1 - 1j if frame.episode == 1 else 1 + 1.5j]
    assert list(dict.fromkeys(frame.score for frame in frames)) == [(0, 0), (1, 0), (1, 1)]


@pytest.mark.parametrize("size", [(1000, 1), (1, 1000), (1, 1), (60, 35)])
def test_any_arena_and_a_crowd_with_strays(chase, tmp_path, size):
    robots = [Entrant(name=f"robot{number}", team=number % 2, radius=0.1) for number in range(400)]
    with LogWriter(path := tmp_path / "crowd.mcap", chase.info(robots=robots, arena=Arena(size=size))) as log:
        for robot, (x, y) in zip(robots[2:], np.random.default_rng(0).uniform(-0.6, 0.6, (398, 2)), strict=True):
            log.pose(robot.name, 0, x * size[0], y * size[1], 0.0)
        log.pose("robot0", 10**8, 9000.0, 0.0, 0.0)
    write_video(load_match([path]), tmp_path / "crowd.mp4")
    picture = decode(tmp_path / "crowd.mp4")[0].astype(int)
    assert (picture[60:, :, 0] > picture[60:, :, 2] + 40).any()


def test_too_long_a_video_is_refused(chase, tmp_path):
    match = load_match([chase.write(steps=[0, 18_004, 36_500])])
    with pytest.raises(RondoError, match="limit for MP4 is 60"):
        write_video(match, tmp_path / "long.mp4")
    assert list(tmp_path.glob("*.mp4")) == []
