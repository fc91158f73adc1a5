"""The one place where users' YAML is read, and where a key is traced back to its line."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from rondo_core.errors import RondoError

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000
MAX_DEPTH = 50
MENDS = {
    r"character '\t'": "use spaces, not tabs",
    "character '`'": "take out the code fence",
    "mapping values are not allowed": "check the indentation, and that the colon on the line above has a space after "
    "it; text with ': ' in it needs quotes",
    "could not find expected ':'": "a key needs a colon, and then a space",
    "unknown escape": "write a Windows path with / or in single quotes",
}
"""For the parser's complaints about the usual slips."""

Keys = tuple[str, ...]
"""The way to a value, from the top of a file. An item of a list goes by its number."""


@dataclass(frozen=True)
class YamlFile:
    """A file of `key: value` settings."""

    path: Path
    values: dict[str, Any]
    _root: Node
    _names: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def read(path: Path) -> "YamlFile":
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise RondoError(f"cannot read {path}: {error.strerror}") from None
        if len(content) > MAX_BYTES:
            raise RondoError(f"{path} is over {MAX_BYTES:,} bytes, the limit for a settings file")
        values, root = _parse(content, path)
        if not isinstance(values, dict):
            raise RondoError(f"{path} holds no 'key: value' settings")
        # Every other number may be in quotes, and pydantic makes an exception of a literal one.
        if isinstance(version := values.get("format_version"), str) and re.fullmatch("[0-9]{1,9}", version):
            values["format_version"] = int(version)
        return YamlFile(path, values, root)

    @staticmethod
    def of(values: dict[str, Any], path: Path) -> "YamlFile":
        """Values that stand for the file at `path`, and have no lines of their own."""
        return YamlFile(path, values, _parse(b"{}", path)[1])

    def __str__(self) -> str:
        return str(self.path)

    def naming(self, **names: str) -> "YamlFile":
        """For values that were rearranged before they were checked: the dotted key in the file of each of theirs."""
        return replace(self, _names=names)

    def error(self, keys: Keys, message: str) -> RondoError:
        """About the value at `keys`. One that the file leaves out gets the line of its section."""
        keys, places = self._written(keys), list(_walk(self._root))
        lines = {way: line for way, line, _ in places}
        # A check of several values fails at their section, and its message names the one to mend, or quotes it.
        named = re.findall(r"^[a-z_]+(?=[: ])|[a-z_]+(?:\.\w+)+", message)
        ways = [self._written((*keys, *name.split("."))) for name in named]
        ways += [
            way
            for way, _, node in reversed(places)
            if way[: len(keys)] == keys and isinstance(node, ScalarNode) and message.startswith(f"'{node.value}'")
        ]
        ways += [keys[:length] for length in range(len(keys), 0, -1)]
        where = next((f", line {lines[way]}" for way in ways if way in lines), "")
        return RondoError(f"{self.path}{where}: " + (f"{'.'.join(keys)}: {message}" if keys else message))

    def _written(self, keys: Keys) -> Keys:
        return (*self._names[keys[0]].split("."), *keys[1:]) if keys and keys[0] in self._names else keys


def parse_yaml(text: str | bytes, source: object) -> Any:
    """Parse YAML 1.2, refusing duplicate keys and aliases that expand without bound."""
    return _parse(text, source)[0]


def _parse(content: str | bytes, source: object) -> tuple[Any, Node]:
    try:
        text = content if isinstance(content, str) else content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise RondoError(f"{source}, line {line}: this is not UTF-8; save the file in that encoding") from None
    text = text.replace("\N{NO-BREAK SPACE}", " ")  # What is copied from a web page has them for spaces.
    try:
        root = YAML(typ="safe", pure=True).compose(text)
        if root is not None:
            _check(root, source)
        return YAML(typ="safe", pure=True).load(text), root
    except MarkedYAMLError as error:
        raise RondoError(f"{source}, {_complaint(error)}") from None
    except ReaderError as error:
        line = len(text[: error.position + 1].splitlines())
        raise RondoError(f"{source}, line {line}: take out the character U+{error.character:04X}") from None
    except (YAMLError, ValueError, TypeError, KeyError, RecursionError) as error:
        raise RondoError(f"{source} is not YAML: {str(error).splitlines()[0]}") from None


def _complaint(error: MarkedYAMLError) -> str:
    problem, found = error.problem or error.context, (error.problem_mark or error.context_mark).line + 1
    mend = "".join(f"; {mend}" for slip, mend in MENDS.items() if slip in problem)
    # An unclosed bracket or quote, or a key with no colon, shows only on some later line.
    if error.context_mark and re.search("flow|quoted|simple key", error.context or ""):
        began = error.context_mark.line + 1
        return f"line {began}: {problem}{f' on line {found}' * (found != began)}{mend}"
    return f"line {found}: {problem}{mend}"


def _check(root: Node, source: object) -> None:
    characters = 0
    for count, (keys, line, node) in enumerate(_walk(root)):
        characters += len(node.value) if isinstance(node, ScalarNode) else 0
        characters += len(keys[-1]) if keys else 0
        if count > MAX_VALUES or len(keys) > MAX_DEPTH or characters > 10 * MAX_BYTES:
            raise RondoError(
                f"{source}, line {line}: this expands beyond the limit of {MAX_VALUES:,} values, {MAX_DEPTH} levels "
                f"or {10 * MAX_BYTES:,} characters"
            )
        seen: dict[str, int] = {}
        for key, _ in node.value if isinstance(node, MappingNode) else ():
            at = key.start_mark.line + 1
            if not isinstance(key, ScalarNode):
                raise RondoError(f"{source}, line {at}: a key must be a word; text that starts with {{ needs quotes")
            if key.value in seen:  # The library lets these pass in a section that merges another in.
                raise RondoError(f"{source}, line {at}: duplicate key '{key.value}'; line {seen[key.value]} has it too")
            seen[key.value] = at


def _walk(node: Node, keys: Keys = (), line: int = 1) -> Iterator[tuple[Keys, int, Node]]:
    """Every value, with aliases followed, and the line of its key."""
    yield keys, line, node
    if isinstance(node, SequenceNode):
        for number, item in enumerate(node.value):
            yield from _walk(item, (*keys, str(number)), item.start_mark.line + 1)
    elif isinstance(node, MappingNode):
        for key, value in node.value:
            yield from _walk(value, (*keys, key.value), key.start_mark.line + 1)
