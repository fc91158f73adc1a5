"""true and false are no numbers, wherever a number is wanted."""

from typing import Annotated, Any, Literal

import pytest
from pydantic import BeforeValidator, Field, PositiveInt, create_model

from rondo_core.errors import RondoError
from rondo_core.settings import Settings, validate


def read(annotation, value):
    inner = create_model("Inner", __base__=Settings, key=(annotation, ...))
    outer = create_model("Outer", __base__=Settings, sections=(list[inner], ...))
    return validate(outer, {"sections": [{"key": value}]}, "a file").sections[0].key


@pytest.mark.parametrize(
    ("annotation", "value", "where"),
    [
        (float, False, "key"),
        (Literal[1], True, "key"),
        (Annotated[float, Field(ge=0, le=1)] | None, True, "key"),
        (int | str, True, "key"),
        (tuple[PositiveInt, PositiveInt], [2, True], "key.1"),
        (tuple[bool, float], [True, True], "key.1"),
        (list[list[float]] | None, [[1], [2, False]], "key.1.1"),
        (dict[str, tuple[float, ...]], {"a": [True]}, "key.a.0"),
        (Annotated[tuple[float, float], BeforeValidator(lambda value: (value, value))], True, "key"),
    ],
)
def test_a_boolean_is_refused_where_it_would_become_a_number(annotation, value, where):
    with pytest.raises(RondoError, match=f"sections.0.{where}: should be"):
        read(annotation, value)


@pytest.mark.parametrize(
    ("annotation", "value"),
    [(bool, True), (float | bool, True), (tuple[bool, float], (False, 1.0)), (dict[str, Any], {"a": [True, 1]})],
)
def test_a_boolean_stays_one_where_it_may(annotation, value):
    assert repr(read(annotation, value)) == repr(value)
