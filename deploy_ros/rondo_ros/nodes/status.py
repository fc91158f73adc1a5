"""What a policy node says of itself in its diagnostics."""

import math
import time
from collections import deque

from rondo_ros.control.supervisor import Supervisor
from rondo_ros.nodes.diagnostics import ERROR, OK, WARN, Diagnostics
from rondo_ros.nodes.node import RondoNode
from rondo_ros.recording.recording import Recording


class PolicyStatus:
    def __init__(self, node: RondoNode, supervisor: Supervisor, recording: Recording) -> None:
        self._node, self._supervisor, self._recording = node, supervisor, recording
        self.diagnostics = Diagnostics(node)
        self.steps: deque[tuple[float, float]] = deque(maxlen=math.ceil(2 / supervisor.deployment.period))
        """When each step of the last two seconds was taken, and how long it took."""

    def report(self, findings: list[str]) -> None:
        supervisor, timeout = self._supervisor, self._supervisor.deployment.timeout
        if supervisor.armed:
            ages = zip(supervisor.bodies.moving, supervisor.bodies.ages(self._node.now()), strict=True)
            lost = [name for name, age in ages if age > timeout and name in supervisor.tracked]
            notes = [f"no pose of {name}" for name in lost if not supervisor.blind]
            notes += filter(None, [None if supervisor.fault else supervisor.dispute])
            notes += [f"{each.topic} {each.complaint}" for each in supervisor.radio or () if each.complaint]
            notes += supervisor.concerns
        else:
            notes = findings + (supervisor.goals.concerns if supervisor.goals else [])
        if (camera := supervisor.camera) and camera.framer.cropped:
            notes.append(f"{camera.topic} has another shape than in training, and is cropped; name its `lens`")
        notes += filter(None, [self._recording.problem])
        level = ERROR if supervisor.fault or supervisor.emergency else WARN if notes else OK
        reasons = " | ".join(filter(None, [supervisor.fault, *notes]))
        message = f"{supervisor.state}: {reasons}" if reasons else str(supervisor.state)
        self.diagnostics.report(level, message, self._values)

    def _values(self) -> dict[str, object]:
        supervisor, now, steps = self._supervisor, self._node.now(), self.steps
        span = steps[-1][0] - steps[0][0] if steps else 0
        ages = supervisor.ages(now, time.monotonic())
        others = {} if supervisor.blind else supervisor.tracked
        ages |= {name: now - stream.stamp for name, stream in others.items() if name != supervisor.name}
        return {
            "state": supervisor.state,
            "guard": supervisor.fault or "ok",
            **({"lidar": "in use" if supervisor.lidar.needed else "not heard"} if supervisor.lidar else {}),
            **({"goal": str(supervisor.goals)} if supervisor.goals else {}),
            "rate_hz": f"{(len(steps) - 1) / span if span > 0 else 0:.1f}",
            "inference_ms": f"{max((seconds for _, seconds in steps), default=0) * 1e3:.2f}",
            **{f"age_s/{name}": f"{age:.3f}" for name, age in ages.items()},
            "out_of_order": sum(stream.out_of_order for stream in supervisor.streams),
            "log": self._recording.path or "",
        }
