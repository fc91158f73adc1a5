"""Which policy node a watchdog answers for. Several nodes may share a robot's namespace, so each says who it is."""

import secrets

from rondo_core.settings import Settings

PULSE, ANSWER = "policy/pulse", "watchdog/answer"


def unique_name(role: str) -> str:
    """A name for one process, which ROS's node names are not."""
    return f"{role}-{secrets.token_hex(6)}"


class Pulse(Settings):
    """What a policy node says of itself, several times a control period."""

    node: str
    armed: bool = False
    in_control: bool = False
    """It is armed, or is still stopping, crouching or landing the robot."""
    watchdogs: tuple[str, ...] = ()
    """Those that answer it."""


class Answer(Settings):
    """A watchdog's promise to stop the robot if one of these policy nodes falls silent."""

    watchdog: str
    nodes: tuple[str, ...]


class Watch:
    """The watchdog's view of the policy nodes. `steady` is in seconds, on a clock that cannot jump."""

    def __init__(self, timeout: float) -> None:
        self.name = unique_name("watchdog")
        self._timeout = timeout
        self._nodes: dict[str, tuple[Pulse, float]] = {}
        """The last pulse of each, and when it came."""

    def hear(self, pulse: Pulse, steady: float) -> bool:
        """Returns whether the pulse speaks for the robot: its node is in control, or was until now."""
        last, _ = self._nodes.get(pulse.node, (pulse, steady))
        self._nodes[pulse.node] = pulse, steady
        if pulse.in_control:
            self.stand_down(steady)
        return pulse.in_control or last.in_control

    def must_stop(self, steady: float) -> bool:
        """Whether the node in control has fallen silent, or every node has."""
        silent = [pulse for pulse, heard in self._nodes.values() if steady - heard > self._timeout]
        return any(pulse.in_control for pulse in silent) or 0 < len(silent) == len(self._nodes)

    def stand_down(self, steady: float) -> None:
        """Forget the nodes that are silent, because someone else has the robot now."""
        self._nodes = {name: each for name, each in self._nodes.items() if steady - each[1] <= self._timeout}

    def relieved(self, since: float) -> bool:
        """Whether a node in control has said, after `since`, that another watchdog answers it."""
        return any(
            pulse.in_control and heard > since and any(name != self.name for name in pulse.watchdogs)
            for pulse, heard in self._nodes.values()
        )

    @property
    def guarding(self) -> bool:
        """Whether a node was in control when it was last heard."""
        return any(pulse.in_control for pulse, _ in self._nodes.values())

    def hears_a_node(self, steady: float) -> bool:
        return any(steady - heard <= self._timeout for _, heard in self._nodes.values())
