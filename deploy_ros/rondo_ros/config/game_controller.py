"""The roster's section for RoboCup's GameController."""

from ipaddress import IPv4Address
from typing import Annotated

from pydantic import Field, model_validator

from rondo_core.settings import Settings

MOST_PLAYERS = 20
TeamNumber = Annotated[int, Field(ge=0, le=254)]
Port = Annotated[int, Field(ge=1, le=65_535)]


class GameControllerSettings(Settings):
    blue: TeamNumber | None = None
    """The number by which it knows the team. A side without one does not listen."""
    red: TeamNumber | None = None
    address: IPv4Address = IPv4Address("0.0.0.0")
    """Where to listen: by default on every network, or else at one network's broadcast address."""
    port: Port = 3838
    answer_port: Port = 3939
    host: IPv4Address | None = None
    """If it is given, packets from any other computer are ignored."""
    timeout: float = Field(2.0, ge=1, le=30)
    """A robot that has not heard it for this long, in seconds, stands."""

    @model_validator(mode="after")
    def _numbered(self) -> "GameControllerSettings":
        if self.blue == self.red:
            raise ValueError("give the number of your team, such as {blue: 7}; two teams cannot have the same")
        return self
