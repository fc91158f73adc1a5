"""Expanding xacro. Its expressions are Python, so only `rondo robot new` does this, to a file that the user names."""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch
from xml.etree import ElementTree

from rondo_core.errors import RondoError
from rondo_sim.robots.files.packages import Packages

ABSENT = "absent-package:"


def has_macros(text: bytes) -> bool:
    return b"<xacro:" in text or b"${" in text or any(b"xacro" in tag for tag in _tags(text))


def expand(path: Path, text: bytes, arguments: Mapping[str, str], notes: list[str]) -> ElementTree.Element:
    """Accessories from packages that are not here are left out, and noted."""
    import xacro
    from xacro import substitution_args

    packages, absent, unknown = Packages(path), list[str](), list[str]()
    include_files, call_macro = xacro.get_include_files, xacro.handle_macro_call

    def present_files(*given: Any) -> Iterator[str]:
        for name in include_files(*given):
            if ABSENT in name:
                absent.append(name.partition(ABSENT)[2].partition("/")[0])
            else:
                yield name

    def known_macro(node: Any, macros: Any, symbols: Any) -> bool:
        if absent and _is_unknown(node.tagName, lambda name: xacro.resolve_macro(name, macros, symbols)):
            unknown.append(node.tagName.removeprefix("xacro:"))
            xacro.replace_node(node, by=None)
            return True
        return call_macro(node, macros, symbols)

    with (
        patch.object(substitution_args, "_eval_find", lambda name: str(packages.find(name) or f"/{ABSENT}{name}")),
        patch.multiple(xacro, get_include_files=present_files, handle_macro_call=known_macro),
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
    ):
        try:
            xacro.init_stacks(str(path.resolve()))
            xacro.process_doc(document := xacro.parse(io.BytesIO(text)), mappings=dict(arguments))
        except Exception as error:  # Whatever an expression raises.
            cause = " ".join(str(error).replace(f"/{ABSENT}", "the absent package ").split())
            mend = f"; put the package {', '.join(sorted({*absent}))} beside its own" if absent else ""
            mend += "; give it with --arg NAME=VALUE" * ("substitution argument" in cause)
            raise RondoError(f"cannot expand {path}: {cause}{mend}") from None
    if absent:
        left_out = f", so {', '.join(sorted({*unknown}))} is left out" if unknown else ", and nothing calls for it"
        notes.append(f"the package {', '.join(sorted({*absent}))} is not here{left_out}")
    return ElementTree.fromstring(document.toxml().replace(f"file:///{ABSENT}", "package://"))


def _is_unknown(tag: str, resolve: Callable[[str], object]) -> bool:
    if not tag.startswith("xacro:") or tag == "xacro:call":
        return False
    try:
        resolve(tag.removeprefix("xacro:"))
    except KeyError:
        return True
    return False


def _tags(text: bytes) -> list[bytes]:
    try:
        return [element.tag.encode() for element in ElementTree.fromstring(text).iter()]
    except ElementTree.ParseError:
        return []
