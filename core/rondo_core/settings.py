"""Typed settings, and the one place where users' YAML is read and checked."""

import difflib
import io
import reprlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, SequenceNode

from rondo_core.atomic import replacing
from rondo_core.errors import RondoError

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000


class Settings(BaseModel):
    """A frozen, typed record that refuses unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if values is None:  # A YAML section whose every line is commented out.
            return {}
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                context = {"key": key, "hint": suggest(str(key), cls.model_fields)}
                raise PydanticCustomError("unknown_key", "unknown key; {hint}", context)
        return values


SettingsT = TypeVar("SettingsT", bound=Settings)


def suggest(word: str, choices: Iterable[str]) -> str:
    """Point from a wrong word to the nearest right one, or to all of them."""
    choices = list(choices)
    nearest = difflib.get_close_matches(word, choices, n=1)
    return f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(choices)}"


def validate(kind: type[SettingsT], values: Any, source: object) -> SettingsT:
    """Build `kind` from plain values, or say which key of `source` is wrong."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise RondoError(f"{source}: {_describe(error.errors()[0])}") from None


def merged(old: Any, new: Any) -> Any:
    """Plain values `new`, laid over `old` section by section. An empty section changes nothing."""
    if isinstance(old, dict) and isinstance(new, dict | None):
        return old | {key: merged(old.get(key), value) for key, value in (new or {}).items()}
    return new


def check_version(values: Any, supported: int, source: object) -> None:
    """Refuse a format from a later release, before its unknown keys give a misleading message."""
    version = values.get("format_version") if isinstance(values, dict) else None
    if isinstance(version, int) and version > supported:
        raise RondoError(f"{source} has format version {version}, and this Rondo reads {supported}; upgrade Rondo")


def parse_yaml(text: str | bytes, source: object) -> Any:
    """Parse YAML 1.2, refusing duplicate keys and aliases that expand without bound."""
    try:
        pending, count = [YAML(typ="safe", pure=True).compose(text)], 0
        while pending:
            node, count = pending.pop(), count + 1
            if count + len(pending) > MAX_VALUES:
                raise RondoError(f"{source} expands to more than {MAX_VALUES:,} values")
            if isinstance(node, SequenceNode):
                pending += node.value
            elif isinstance(node, MappingNode):
                pending += [part for pair in node.value for part in pair]
        return YAML(typ="safe", pure=True).load(text)
    except MarkedYAMLError as error:
        raise RondoError(f"{source}, line {error.problem_mark.line + 1}: {error.problem}") from None
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        raise RondoError(f"{source} is not YAML in UTF-8: {str(error).splitlines()[0]}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    """Read a file of `key: value` settings."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise RondoError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise RondoError(f"{path} is over {MAX_BYTES:,} bytes, the limit for a settings file")
    values = parse_yaml(content, path)
    if not isinstance(values, dict):
        raise RondoError(f"{path} holds no 'key: value' settings")
    return values


def write_yaml(path: Path, settings: Settings, compact: bool = False) -> None:
    """Write every value out, so that the file keeps its meaning when a default changes.

    In a `compact` file, each list of plain values takes one line.
    """
    text, yaml = io.StringIO(), YAML()
    yaml.default_flow_style = None if compact else False
    yaml.dump(settings.model_dump(mode="json"), text)
    with replacing(path) as draft:
        draft.write_text(text.getvalue(), encoding="utf-8")


def _describe(error: ErrorDetails) -> str:
    keys, message = list(error["loc"]), error["msg"].removeprefix("Value error, ")
    if error["type"] == "unknown_key":
        keys.append(error["ctx"]["key"])
    elif error["type"] == "model_type":
        message = f"should be a section of 'key: value' settings, not {reprlib.repr(error['input'])}"
    elif error["type"] not in ("missing", "value_error"):
        message = f"{message.removeprefix('Input ')}, not {reprlib.repr(error['input'])}"
    return f"{'.'.join(map(str, keys))}: {message}" if keys else message
