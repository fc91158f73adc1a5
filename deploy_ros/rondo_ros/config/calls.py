"""The requests and answers of the calls that take and release a robot's motors."""

import json
from functools import reduce
from typing import Any

from rondo_core.errors import RondoError
from rondo_core.motors import Call
from rondo_ros.config.messages import Field, interface, plain


class CallCodec:
    """It checks the call against its types."""

    def __init__(self, call: Call) -> None:
        self.call, self.kind = call, interface(call.type, call.name)
        self._request_kind = self.kind.Request if call.service else self.kind
        blank, source = self._request_kind(), f"{call.name}: {call.type}"
        self._request = {
            (field := Field(path)): field.converted(blank, value, source) for path, value in call.request.items()
        }
        self.answer_kind = self.kind.Response if call.service else None
        self.id = Field(call.reply.id) if call.reply else None
        if call.reply and self.id:
            self.answer_kind = interface(call.reply.type, call.reply.topic)
            self.id.converted(blank, 0, source)
            self.id.converted(self.answer_kind(), 0, f"{call.reply.topic}: {call.reply.type}")
        self._expected = [(*self._locate(path), value) for path, value in call.expect.items()]

    def request(self, number: int) -> Any:
        """`number` is one that no other request has had."""
        request = self._request_kind()
        for field, value in self._request.items():
            field.set(request, value)
        if self.id:
            self.id.set(request, number)
        return request

    def refusal(self, answer: Any) -> str | None:
        """How an answer differs from what is expected, if it does."""
        for field, keys, wanted in self._expected:
            value = plain(field.get(answer))
            try:
                value = reduce(lambda parent, key: parent[key], keys, json.loads(value)) if keys else value
            except (ValueError, KeyError, TypeError):
                return f"{self.call.name} answers with {field.path} = {value!r}, which has no {'.'.join(keys)}"
            if value != wanted:
                return f"{self.call.name} answers with {'.'.join([field.path, *keys])} = {value!r}, not {wanted!r}"
        return None

    def matches(self, request: Any) -> bool:
        """For a simulated robot: whether a request is this call."""
        return all(_meaning(field.get(request)) == _meaning(value) for field, value in self._request.items())

    def answer(self, request: Any) -> Any:
        """For a simulated robot: the answer that is expected."""
        answer = self.answer_kind() if self.answer_kind else None
        documents: dict[str, dict] = {}
        for field, keys, value in self._expected:
            if keys:
                document = documents.setdefault(field.path, {})
                reduce(lambda parent, key: parent.setdefault(key, {}), keys[:-1], document)[keys[-1]] = value
                value = json.dumps(document)
            field.set(answer, field.converted(answer, value, self.call.name))
        if self.id:
            self.id.set(answer, self.id.get(request))
        return answer

    def _locate(self, path: str) -> tuple[Field, list[str]]:
        """The answer's field that a path leads to, and the keys that follow in that field's JSON."""
        assert self.answer_kind
        steps = path.split(".")
        for end in range(len(steps), 0, -1):
            field = Field(".".join(steps[:end]))
            kind = field.type_in(self.answer_kind())
            if kind is str and end < len(steps):
                return field, steps[end:]
            if kind and end == len(steps):
                field.converted(self.answer_kind(), self.call.expect[path], f"{self.call.name}: its answer")
                return field, []
        raise RondoError(f"{self.call.name}: its answer has no '{path}', which the profile expects")


def _meaning(value: Any) -> Any:
    """JSON says the same however it is spaced."""
    try:
        return json.loads(value)
    except (ValueError, TypeError):
        return plain(value)
