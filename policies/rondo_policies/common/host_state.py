"""All that some objects hold, however deep: their tensors, and the plain values that their code may branch on."""

from collections.abc import Hashable, Iterable, Mapping
from functools import partial
from typing import Any

from tensordict import TensorDict
from torch import Tensor

from rondo_core.settings import Settings

Path = tuple[Hashable, ...]
PLAIN = type(None), bool, int, float, complex, str
OPENED = "rondo_", "rsl_rl.", "torch.nn.", "torch.distributions."
"""Objects of these modules are looked into. Any other counts as one value, which is the same while it is itself."""
IN_PLACE = "rondo_sim.backends.", "rondo_sim.common.kernels"
"""But not those of these, whose tensors never move."""


class HostState:
    """An object's `host_only` names those attributes that captured work does not use, or only as scratch."""

    def __init__(self, roots: Iterable[object]) -> None:
        self.tensors: dict[Path, Tensor] = {}
        self.values: dict[Path, object] = {}
        self.others: list[object] = []
        """Those that count as one value. They are held, so that nothing else can come to have their ids."""
        self.containers: dict[Path, tuple[Any, dict[Hashable, Any]]] = {}
        """Each dict, list or object, and what it held. A parent comes before its members."""
        self._seen: dict[int, Path] = {}
        for index, root in enumerate(roots):
            self._add((index,), root)

    def layout(self) -> list[tuple[Any, ...]]:
        """Of each tensor, its type and shape, and with which others it shares memory."""
        firsts: dict[int, int] = {}
        return [
            (each.dtype, each.shape, each.stride(), firsts.setdefault(each.untyped_storage().data_ptr(), index))
            for index, each in enumerate(self.tensors.values())
        ]

    def _add(self, path: Path, value: Any) -> None:
        if isinstance(value, Tensor):
            self.tensors[path] = value
        elif isinstance(value, PLAIN):
            self.values[path] = value
        elif isinstance(value, tuple | partial):
            for index, member in enumerate(value if isinstance(value, tuple) else (value.func, *value.args)):
                self._add((*path, index), member)
        elif id(value) in self._seen:
            self.values[path] = self._seen[id(value)]
        elif (members := _members(value)) is None:
            self.values[path] = id(value)
            self.others.append(value)
        else:
            self._seen[id(value)] = path
            self.values[path], self.containers[path] = type(value), (value, members)
            for key, member in members.items():
                self._add((*path, key if isinstance(key, PLAIN) else id(key)), member)


class Changes:
    """What some work did to the containers, so that it can be done again to those of a like state."""

    def __init__(self, before: HostState, after: HostState) -> None:
        self._changed: list[tuple[Path, Any, dict[Hashable, Any]]] = []
        earlier = {id(container): (path, members) for path, (container, members) in before.containers.items()}
        for container, members in after.containers.values():
            if id(container) not in earlier:
                self._changed.append(((), container, members))
                continue
            path, held = earlier[id(container)]
            changed = {key: each for key, each in members.items() if key not in held or not _is(held[key], each)}
            if isinstance(container, list | dict) and (changed or len(held) != len(members)):
                self._changed.append((path, None, members))
            elif changed:
                self._changed.append((path, None, changed))

    def apply(self, state: HostState) -> None:
        for path, made, members in self._changed:
            container = state.containers[path][0] if made is None else made
            if isinstance(container, list):
                container[:] = members.values()
            elif isinstance(container, dict):
                container.clear()
                container.update(members)
            else:
                (container if isinstance(container, TensorDict) else vars(container)).update(members)


def _is(one: Any, other: Any) -> bool:
    return one is other or (isinstance(one, PLAIN) and isinstance(other, PLAIN) and one == other)


def _members(value: Any) -> dict[Hashable, Any] | None:
    if isinstance(value, list):
        return dict(enumerate(value))
    if isinstance(value, Mapping | TensorDict):
        return dict(value.items())
    module = type(value).__module__
    if isinstance(value, Settings) or not module.startswith(OPENED) or module.startswith(IN_PLACE):
        return None
    left_out = getattr(value, "host_only", ())
    return {name: member for name, member in vars(value).items() if name not in left_out}
