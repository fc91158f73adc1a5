"""A match in Rerun: opened at once, or saved for later. Rerun itself is imported only when it is needed."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from rondo_core.atomic import replacing
from rondo_core.errors import RondoError
from rondo_replay.match.match import Match

SAVE_INSTEAD = "save it with `--view match.rrd`, and open that with `rerun match.rrd` on a machine that has a screen"


def require_display() -> None:
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise RondoError(f"there is no display to open Rerun on; {SAVE_INSTEAD}")


def view_match(match: Match, path: Path | None = None) -> None:
    """Save the match as a Rerun recording. With no `path`, open it, and return when the window is closed."""
    # This is the only switch for Rerun's analytics that leaves the user's own settings alone.
    os.environ["CI"] = "1"
    os.environ.pop("FORCE_RERUN_ANALYTICS", None)
    os.environ.pop("RERUN", None)  # `off` would leave the recording empty.
    os.environ.setdefault("RUST_LOG", "error")
    from rondo_replay.viewer.recording import record

    if path:
        with replacing(path) as draft:
            record(match, draft)
        return
    with TemporaryDirectory(prefix="rondo-") as folder:
        view_match(match, recording := Path(folder, "match.rrd"))
        options = ["--bind", "127.0.0.1", "--port", "auto", "--hide-welcome-screen"]
        if code := _show([sys.executable, "-m", "rerun_cli", str(recording), *options]):
            raise RondoError(f"Rerun's viewer ended with code {code}; if it cannot run here, {SAVE_INSTEAD}")


def _show(command: list[str]) -> int:
    from rondo_sim.common.tether import tethered

    with subprocess.Popen(command) as viewer, tethered(viewer):
        return viewer.wait()
