"""The part of a recipe that says what learns, and how."""

from typing import Annotated, Literal

from pydantic import Field

from rondo_core.settings import Settings

Width = Annotated[int, Field(ge=1, le=4096)]


class Network(Settings):
    embedding: Width = 24
    """Width that each set of neighbours is pooled to."""
    memory: Width = 48
    latent: Width = 32
    hidden: tuple[Width, ...] = Field((96, 64), min_length=1, max_length=8)
    """Layers of the actor and of the critic."""


class BarrierSettings(Settings):
    enabled: bool = True
    """Whether the policy keeps itself off teammates, walls and obstacles."""
    margin: float = Field(0.02, ge=0, le=1)
    """Added to each robot's radius for noise and delay, in metres."""


class Training(Settings):
    scheme: Literal["concurrent", "two-stage", "student-only"] = "concurrent"
    samples: int = Field(6_000_000, ge=1)
    """The budget, in control steps of one robot. Schedules run over it."""
    worlds: int = Field(256, ge=2, le=1_000_000)
    steps: int = Field(16, ge=2, le=1024)
    """Control steps in each world between updates."""
    epochs: int = Field(2, ge=1, le=100)
    minibatches: int = Field(4, ge=1, le=1024)
    learning_rate: float = Field(1e-3, gt=0, le=0.1)
    """At the start; it then adapts to keep each update's KL divergence near `kl`."""
    kl: float = Field(0.02, gt=0, le=1)
    """Falls to a fifth of this over the budget."""
    discount: float = Field(0.99, gt=0, lt=1)
    gae_lambda: float = Field(0.92, ge=0, le=1)
    clip: float = Field(0.2, gt=0, le=1)
    entropy: float = Field(0.001, ge=0, le=1)
    exploration: float = Field(0.4, gt=0, le=10)
    """Initial standard deviation of actions, where 1 is full speed."""
    persistence: float = Field(0.9, ge=0, lt=1)
    """Correlation of exploration noise from one step to the next."""
    student_share: float = Field(0.25, gt=0, lt=1)
    """Under `concurrent`, the share of worlds that the student plays; under `two-stage`, of the budget."""
    imitation: float = Field(1.0, ge=0)
    """Weight of the student's fit to the teacher's latent, against its own policy gradient."""
    checkpoint_seconds: float = Field(20.0, ge=0)
    network: Network = Network()
    barrier: BarrierSettings = BarrierSettings()
