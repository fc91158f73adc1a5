"""Work that is recorded once, and replayed whenever the objects that it uses are again as they were then."""

from collections import deque
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from rondo_policies.common.host_state import Changes, HostState, Path
from rondo_sim.common.capture import RECORDINGS, Recording

MOST_CASES = 24
"""The longest unused are dropped, with their memory."""


class Captured:
    """A call has the effect of `work(*arguments)`, which must change nothing but the `objects`.

    The work may replace the tensors that they hold: a replay first copies those to where the recording reads them. If
    any plain value differs, or any other tensor has moved, the work runs as it is, and the second time it is recorded.
    """

    def __init__(self, work: Callable[..., None], objects: list[object], device: torch.device, enabled: bool) -> None:
        self._work, self._objects, self._device = work, objects, device
        self._kind = RECORDINGS.get(device.type) if enabled else None
        self._cases: deque[_Case] = deque(maxlen=MOST_CASES)
        self.replays = 0

    def __call__(self, *arguments: Any) -> None:
        if self._kind is None:
            self._work(*arguments)
            return
        before = HostState([*self._objects, *arguments])
        case = next((each for each in self._cases if each.fits(before)), None)
        if case:
            self._cases.remove(case)
        if case and case.recording:
            case.replay(before)
            self.replays += 1
        elif case:
            recording = self._kind(self._device, (each for each in before.others if isinstance(each, torch.Generator)))
            recording.record(lambda: self._work(*arguments))
            case = _Case(before, HostState(self._objects), recording)
        else:
            with self._kind.rehearsal(self._device):
                self._work(*arguments)
            case = _Case(before, HostState(self._objects), None)
        self._cases.appendleft(case)


class _Case:
    """The work, from one state of the host."""

    def __init__(self, before: HostState, after: HostState, recording: Recording | None) -> None:
        self.recording, self._values, self._layout = recording, before.values, before.layout()
        self._addresses: dict[Path, int] = {
            path: tensor.data_ptr()
            for path, tensor in before.tensors.items()
            if path in after.tensors and after.tensors[path].data_ptr() == tensor.data_ptr()
        }
        """Of the tensors that the work left where they were."""
        if recording:
            self._before, self._changes = before, Changes(before, after)

    def fits(self, state: HostState) -> bool:
        return (
            state.values == self._values
            and all(state.tensors[path].data_ptr() == address for path, address in self._addresses.items())
            and state.layout() == self._layout
        )

    def replay(self, state: HostState) -> None:
        assert self.recording
        pairs = zip(self._before.tensors.values(), state.tensors.values(), strict=True)
        with torch.inference_mode():
            # All are read before any is written, as one may now stand where the recording reads another.
            moved = [(_once(to), _once(now).clone()) for to, now in pairs if to.data_ptr() != now.data_ptr()]
            for to, values in moved:
                to.copy_(values)
        self.recording.replay()
        self._changes.apply(state)


def _once(values: Tensor) -> Tensor:
    """Without the repeats of a broadcast, which cannot be written to."""
    return values[tuple(slice(None) if stride else slice(1) for stride in values.stride())]
