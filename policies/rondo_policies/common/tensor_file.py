"""Files of tensors and plain values. They never hold code, so one from a colleague is safe to open."""

import zipfile
from pathlib import Path
from typing import Any

import torch

from rondo_core.atomic import replacing
from rondo_core.errors import RondoError
from rondo_core.settings import check_version


def save_tensors(values: dict[str, Any], path: Path) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        torch.save(values, file)


def load_tensors(path: Path, kind: str, version: int) -> Any:
    try:
        file = path.open("rb")
    except OSError as error:
        raise RondoError(f"cannot read {path}: {error.strerror}") from None
    with file:
        try:
            # torch reads past a wrong checksum, and would hand us the damaged weights.
            if member := zipfile.ZipFile(file).testzip():
                raise zipfile.BadZipFile(member)
            file.seek(0)
            values = torch.load(file, map_location="cpu", weights_only=True)
        except Exception:  # Damage surfaces as whatever the zip reader or the unpickler happens to raise.
            raise RondoError(f"{path} is damaged, or is not {kind}; restore it from a copy") from None
    check_version(values, version, path)
    return values
