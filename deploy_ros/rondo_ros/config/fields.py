"""Between a message's fields and the columns of a policy's input or output, as a profile lays them out."""

from functools import reduce
from typing import Any

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.profile import OFFSET, Channel
from rondo_core.readings import Signal
from rondo_core.settings import suggest


def nested(message: Any, path: list[str]) -> Any:
    """A field within fields, or None if the message has none such."""
    return reduce(lambda parent, name: getattr(parent, name, None), path, message)


class FieldMap:
    """fields = weights @ columns + offsets. Joints are found by name, so their order never matters."""

    def __init__(self, channel: Channel, signal: Signal, source: str) -> None:
        self.channel, self._source = channel, source
        self._fields = channel.layout(signal.columns)
        for field, terms in self._fields.items():
            for column in sorted(terms.keys() - {OFFSET, *signal.columns}):
                hint = suggest(column, [*signal.columns, OFFSET])
                raise RondoError(f"{source}.fields.{field}: the policy has no column '{column}'; {hint}")
        rows = self._fields.values()
        self._weights = np.array([[terms.get(column, 0.0) for column in signal.columns] for terms in rows])
        self._offsets = np.array([terms.get(OFFSET, 0.0) for terms in rows])
        if np.linalg.matrix_rank(self._weights) < len(signal.columns):
            raise RondoError(f"{source}.fields do not determine each of {', '.join(signal.columns)}")
        self._inverse = np.linalg.pinv(self._weights)
        self._paths = []
        for field in self._fields:
            path, _, key = field.rstrip("]").partition("[")
            self._paths.append((path.split("."), key))

    def check(self, blank: Any) -> None:
        """Refuse fields that a blank message of the channel's type does not have."""
        for field, (path, key) in zip(self._fields, self._paths, strict=True):
            value = nested(blank, path)
            if not key:
                fits = isinstance(value, float)
            else:  # rclpy keeps numbers in an array.array, and joints' names in a list beside it.
                fits = getattr(value, "typecode", "") in ("d", "f")
                fits &= key.isdigit() or isinstance(getattr(blank, "name", None), list)
            if not fits:
                raise RondoError(f"{self._source}.fields: {self.channel.type} has no real number '{field}'")

    def read(self, message: Any) -> np.ndarray:
        # A driver in a namespace may put that in front of its joints' names.
        joints = {name.rpartition("/")[2]: index for index, name in enumerate(getattr(message, "name", ()))}
        missing = [key for _, key in self._paths if key and not key.isdigit() and key not in joints]
        if missing:
            raise RondoError(f"lacks the joints {', '.join(missing)}; it has {', '.join(joints) or 'none'}")
        values = []
        for path, key in self._paths:
            value = reduce(getattr, path, message)
            if key:
                index = int(key) if key.isdigit() else joints[key]
                if index >= len(value):
                    raise RondoError(f"has no value for {'.'.join(path)}[{key}]")
                value = value[index]
            values.append(value)
        with np.errstate(all="ignore"):  # What is not finite is the guard's to report.
            return self._inverse @ (np.array(values) - self._offsets)

    def write(self, columns: np.ndarray, message: Any) -> Any:
        """Fill in a blank message, and return it."""
        # As Python floats: rclpy sends a numpy float32 as about zero, without an error.
        values = (self._weights @ columns + self._offsets).tolist()
        for (path, key), value in zip(self._paths, values, strict=True):
            parent = reduce(getattr, path[:-1], message)
            if not key:
                setattr(parent, path[-1], value)
                continue
            if not key.isdigit() and key not in message.name:
                message.name.append(key)
            index, array = int(key) if key.isdigit() else message.name.index(key), getattr(parent, path[-1])
            array.extend([0.0] * (index + 1 - len(array)))
            array[index] = value
        return message
