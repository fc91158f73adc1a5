"""What in a robot's model would break training, or transfer to the real robot."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    check: str
    message: str
    """What is wrong, and the mend."""
    bodies: tuple[str, ...] = ()
    """The links at fault."""
