"""Where replay may write."""

from collections.abc import Iterable
from pathlib import Path

from rondo_core.errors import RondoError


def check_destination(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse a path that would cost the user a log or a policy, as `--report a.mcap b.mcap` would."""
    if path.is_dir():
        raise RondoError(f"{path} is a folder; name a file")
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise RondoError(f"{path} is an input, and would be overwritten; name another file")
    if path.suffix.lower() in (".mcap", ".db3", ".zstd", ".onnx") or path.name == "metadata.yaml":
        raise RondoError(f"{path} is named like a log or a policy; name the file to write, such as match.html")
