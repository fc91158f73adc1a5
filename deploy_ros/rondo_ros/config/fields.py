"""Between a message's fields and the columns of a policy's input or output, as a profile lays them out."""

from array import array
from functools import reduce
from typing import Any

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.profile import OFFSET, Channel
from rondo_core.readings import Signal
from rondo_core.settings import suggest
from rondo_ros.config.messages import Field


def nested(message: Any, path: list[str]) -> Any:
    """A field within fields, or None if the message has none such."""
    return reduce(lambda parent, name: getattr(parent, name, None), path, message)


class FieldMap:
    """fields = weights @ columns + offsets. Joints are found by name, or by their places in an `order`."""

    def __init__(self, channel: Channel, signal: Signal, source: str) -> None:
        self.channel, self._source = channel, source
        for joint in (joint for joint in signal.columns if channel.indexed and joint not in channel.order):
            raise RondoError(f"{source}: its order of joints lacks '{joint}'; add it, or mend its name")
        self._fields = channel.layout(signal.columns)
        if channel.indexed:  # The array may have motors that the policy leaves out.
            others = {*channel.order} - {*signal.columns}
            self._fields = {field: terms for field, terms in self._fields.items() if not others & terms.keys()}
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
        self._places: list[tuple[Field, str]] = []
        """Each field; or an array, and the name of a joint in it."""
        for field in self._fields:
            path, _, key = field.removesuffix("]").rpartition("[")
            by_name = field.endswith("]") and not key.isdigit()
            self._places.append((Field(path), key) if by_name else (Field(field), ""))

    def check(self, blank: Any) -> None:
        """Refuse fields that a blank message of the channel's type does not have."""
        for path, (field, joint) in zip(self._fields, self._places, strict=True):
            if joint:  # rclpy keeps numbers in an array.array, and joints' names in a list beside it.
                fits = field.type_in(blank) is array and field.get(blank).typecode in ("d", "f")
                fits &= isinstance(getattr(blank, "name", None), list)
            else:
                fits = field.type_in(blank) is float
            if not fits:
                raise RondoError(f"{self._source}.fields: {self.channel.type} has no real number '{path}'")

    def read(self, message: Any) -> np.ndarray:
        # A driver in a namespace may put that in front of its joints' names.
        joints = {name.rpartition("/")[2]: index for index, name in enumerate(getattr(message, "name", ()))}
        missing = [joint for _, joint in self._places if joint and joint not in joints]
        if missing:
            raise RondoError(f"lacks the joints {', '.join(missing)}; it has {', '.join(joints) or 'none'}")
        values = []
        for field, joint in self._places:
            value = field.get(message)
            if joint:
                if joints[joint] >= len(value):
                    raise RondoError(f"has no value for {field.path}[{joint}]")
                value = value[joints[joint]]
            values.append(value)
        with np.errstate(all="ignore"):  # What is not finite is the guard's to report.
            return self._inverse @ (np.array(values) - self._offsets)

    def write(self, columns: np.ndarray, message: Any) -> Any:
        """Fill in a blank message, and return it."""
        # As Python floats: rclpy sends a numpy float32 as about zero, without an error.
        values = (self._weights @ columns + self._offsets).tolist()
        for (field, joint), value in zip(self._places, values, strict=True):
            if not joint:
                field.set(message, value)
                continue
            if joint not in message.name:
                message.name.append(joint)
            index, numbers = message.name.index(joint), field.get(message)
            numbers.extend([0.0] * (index + 1 - len(numbers)))
            numbers[index] = value
        return message
