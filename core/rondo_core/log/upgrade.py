"""Copying a log of an older version into the present one, which is safe to play with `ros2 bag play`."""

from pathlib import Path

from rondo_core.atomic import replacing
from rondo_core.errors import RondoError
from rondo_core.log.mcap_file import McapFile
from rondo_core.log.reader import read_info
from rondo_core.log.storage import Loss, Losses
from rondo_core.log.writer import LogWriter


def upgrade_log(source: Path, target: Path) -> list[Loss]:
    """Every message keeps its bytes and its time. Returns what could not be read of `source`, which is left alone."""
    if (info := read_info(source)) is None:
        raise RondoError(f"{source} is not a Rondo match log")
    if target.exists() and target.stat().st_size:
        raise RondoError(f"{target} exists; name a new file")
    losses = Losses()
    with replacing(target) as draft, LogWriter(draft, info) as log:
        for channel, time, data in McapFile(source, losses):
            # The step at which reading goes on after damage may lack its first messages, and would pass for whole.
            torn = any(loss.end == time / 1e9 for loss in losses.found)
            if channel.type and not torn:
                log.copy(channel._replace(topic=channel.topic.removeprefix(info.namespace)), time, data)
    return losses.found
