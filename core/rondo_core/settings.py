"""Typed settings, and the one place where what users write is checked."""

import difflib
import io
import reprlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError
from ruamel.yaml import YAML

from rondo_core.atomic import write_text
from rondo_core.errors import RondoError
from rondo_core.yaml_file import Keys, YamlFile


class Settings(BaseModel):
    """A frozen, typed record that refuses unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, values: Any) -> Any:
        if values is None:  # A YAML section whose every line is commented out.
            return {}
        if isinstance(values, dict) and cls.model_config["extra"] == "forbid":
            for key in values:
                if key not in cls.model_fields:
                    raise _bad_key((str(key),), f"unknown key; {suggest(str(key), cls.model_fields)}")
        return values

    # As a validator of every field, this would upset the serialisers of those that have their own.
    @model_validator(mode="wrap")
    @classmethod
    def _check_booleans(cls, values: Any, handler: Callable[[Any], "Settings"]) -> Any:
        """pydantic reads true as 1. Comparing what went in with what came out finds that under any type."""
        settings = handler(values)
        if isinstance(values, dict):
            _refuse_booleans_as_numbers(values, vars(settings), ())
        return settings


SettingsT = TypeVar("SettingsT", bound=Settings)


def suggest(word: str, choices: Iterable[str]) -> str:
    """Point from a wrong word to the nearest right one, or to all of them."""
    choices = list(choices)
    nearest = difflib.get_close_matches(word, choices, n=1)
    return f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(choices)}"


def validate(kind: type[SettingsT], values: Any, source: object) -> SettingsT:
    """Build `kind` from plain values, or say which key of `source` is wrong. Of a `YamlFile`, also on which line."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        keys, message = _describe(error.errors()[0])
    except RondoError as error:
        if not isinstance(source, YamlFile):
            raise
        keys, message = (), str(error)
    if isinstance(source, YamlFile):
        raise source.error(keys, message)
    raise RondoError(f"{source}: {'.'.join(keys)}: {message}" if keys else f"{source}: {message}")


def merged(old: Any, new: Any) -> Any:
    """Plain values `new`, laid over `old` section by section. An empty section changes nothing."""
    if isinstance(old, dict) and isinstance(new, dict | None):
        return old | {key: merged(old.get(key), value) for key, value in (new or {}).items()}
    return new


def leaves(values: Any, key: str = "") -> dict[str, Any]:
    """Plain values by their dotted keys. A list counts as one value."""
    if not isinstance(values, dict):
        return {key: values}
    return {
        way: leaf for name, part in values.items() for way, leaf in leaves(part, f"{key}.{name}".lstrip(".")).items()
    }


def check_version(values: Any, supported: int, source: object) -> None:
    """Refuse a format from a later release, before its unknown keys give a misleading message."""
    version = values.get("format_version") if isinstance(values, dict) else None
    if isinstance(version, int) and version > supported:
        raise RondoError(f"{source} has format version {version}, and this Rondo reads {supported}; upgrade Rondo")


def read_yaml(path: Path) -> dict[str, Any]:
    return YamlFile.read(path).values


def read_settings(kind: type[SettingsT], path: Path) -> SettingsT:
    file = YamlFile.read(path)
    check_version(file.values, kind.model_fields["format_version"].default, path)
    return validate(kind, file.values, file)


def write_yaml(path: Path, settings: Settings, compact: bool = False) -> None:
    """Write every value out, so that the file keeps its meaning when a default changes.

    In a `compact` file, each list of plain values takes one line.
    """
    write_text(path, yaml_text(settings.model_dump(mode="json"), compact))


def yaml_text(values: dict[str, Any], compact: bool = False) -> str:
    text, yaml = io.StringIO(), YAML()
    yaml.default_flow_style = None if compact else False
    yaml.dump(values, text)
    return text.getvalue()


def _refuse_booleans_as_numbers(given: Any, read: Any, keys: Keys) -> None:
    """A section within has checked its own."""
    if isinstance(given, bool):
        # One number may stand for a range.
        if any(type(each) in (int, float) for each in (read if isinstance(read, list | tuple) else [read])):
            raise _bad_key(keys, f"should be a number, not {given}")
    elif isinstance(given, dict) and isinstance(read, dict):
        for key, value in given.items():
            _refuse_booleans_as_numbers(value, read.get(key), (*keys, str(key)))
    elif isinstance(given, list | tuple) and isinstance(read, list | tuple | set | frozenset):
        for index, (value, number) in enumerate(zip(given, read, strict=False)):
            _refuse_booleans_as_numbers(value, number, (*keys, str(index)))


def _bad_key(keys: Keys, problem: str) -> PydanticCustomError:
    return PydanticCustomError("bad_key", "{problem}", {"keys": keys, "problem": problem})


def _describe(error: ErrorDetails) -> tuple[Keys, str]:
    keys, message = tuple(map(str, error["loc"])), error["msg"].removeprefix("Value error, ")
    if error["type"] == "bad_key":
        return (*keys, *error["ctx"]["keys"]), message
    if error["type"] == "missing":
        return keys, "is missing"
    if error["type"] == "value_error":
        return keys, message
    expected = "should be a section of 'key: value' settings" if error["type"] == "model_type" else message
    given = "empty" if error["input"] is None else reprlib.repr(error["input"])
    return keys, f"{expected.removeprefix('Input ')}, not {given}"


def unless_zero() -> Any:
    """A field whose default is 0, and which a stored file then leaves out."""
    return Field(0.0, exclude_if=lambda value: not value)


def least_first(bounds: tuple[float, float]) -> tuple[float, float]:
    """A validator for a range."""
    if bounds[0] > bounds[1]:
        raise ValueError("give the least first")
    return bounds
