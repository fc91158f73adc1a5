"""Messages of any type: their classes, and their fields by path. It imports a type's package, and never rclpy."""

import importlib
import re
from typing import Any

import numpy as np

from rondo_core.errors import RondoError


def interface(path: str, user: str) -> Any:
    """A message's or a service's class, for the topic or service `user`."""
    package, folder, name = path.split("/")
    try:
        return getattr(importlib.import_module(f"{package}.{folder}"), name)
    except (ImportError, AttributeError):
        noun = "message" if folder == "msg" else "service"
        raise RondoError(f"{user}: there is no {noun} type {path}; is its workspace sourced?") from None


def plain(value: Any) -> Any:
    """As one of Python's own types. rclpy keeps an array of a fixed size in numpy."""
    return value.item() if isinstance(value, np.generic) else value


class Field:
    """A place in a message, such as `motor_cmd[3].q`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._steps: list[Any] = [int(step) if step.isdigit() else step for step in re.findall(r"\w+", path)]

    def get(self, message: Any) -> Any:
        try:
            for step in self._steps:
                message = message[step] if isinstance(step, int) else getattr(message, step)
        except (AttributeError, IndexError, TypeError):
            raise RondoError(f"has no value for {self.path}") from None
        return message

    def set(self, message: Any, value: Any) -> None:
        """An array without a fixed size grows as needed. The value has to be of the field's own type."""
        parent, last = self._parent(message), self._steps[-1]
        if isinstance(last, int):
            parent[last] = value
        else:
            setattr(parent, last, value)

    def type_in(self, blank: Any) -> type | None:
        """That of its values, or None if such a message has no such field."""
        try:
            self._parent(blank)
            return type(plain(self.get(blank)))
        except (AttributeError, IndexError, KeyError, TypeError, RondoError):
            return None

    def converted(self, blank: Any, value: Any, source: str) -> Any:
        """A profile's value, in the field's type: rclpy would send an int in a real field as about zero."""
        kind = self.type_in(blank)
        value = float(value) if kind is float and type(value) is int else value
        if kind is not type(value):
            raise RondoError(f"{source} has no {type(value).__name__} '{self.path}'")
        try:
            self.set(blank, value)
        except (AssertionError, OverflowError):
            raise RondoError(f"{source} cannot hold {value} in '{self.path}'") from None
        return value

    def _parent(self, message: Any) -> Any:
        for step, following in zip(self._steps, self._steps[1:], strict=False):
            inner = message[step] if isinstance(step, int) else getattr(message, step)
            if isinstance(following, int) and following >= len(inner):
                _grow(message, step, following + 1)
            message = inner
        return message


def _grow(message: Any, name: str, size: int) -> None:
    array = getattr(message, name)
    if hasattr(array, "typecode"):
        array.extend([0] * (size - len(array)))
    elif element := re.fullmatch(r"sequence<(\w+)/(\w+)(, \d+)?>", message.get_fields_and_field_types()[name]):
        kind = interface(f"{element[1]}/msg/{element[2]}", name)
        array.extend(kind() for _ in range(size - len(array)))
