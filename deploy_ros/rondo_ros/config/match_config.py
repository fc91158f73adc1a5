"""The game and the arena of a match, on which every node has to agree."""

from pydantic import model_validator

from rondo_core.arena import Arena
from rondo_core.pitch import Pitch
from rondo_core.rules import Rules, SoccerRules
from rondo_core.settings import Settings


class MatchConfig(Settings):
    game: Rules
    arena: Arena

    @property
    def pitch(self) -> Pitch | None:
        return Pitch(self.game, self.arena) if isinstance(self.game, SoccerRules) else None

    def difference(self, other: "MatchConfig") -> tuple[str, object, object] | None:
        """The first key in which they differ, with its value here and there."""
        theirs = other.model_dump(mode="json")
        for section, values in self.model_dump(mode="json").items():
            for key, value in values.items():
                if value != theirs[section].get(key):
                    return f"{section}.{key}", value, theirs[section].get(key)
        return None

    @model_validator(mode="after")
    def _pitch_fits(self) -> "MatchConfig":
        self.pitch  # noqa: B018 - It refuses an arena that it does not fit.
        return self
