"""The game and the arena of a match, on which every node has to agree."""

from functools import cached_property

from pydantic import model_validator

from rondo_core.arena import Arena, PlayingArea
from rondo_core.games.registry import Rules
from rondo_core.settings import Settings


class MatchConfig(Settings):
    game: Rules
    arena: Arena

    @property
    def area(self) -> PlayingArea:
        return self.game.area(self.arena)

    @cached_property
    def venue(self) -> "MatchConfig":
        """What the referee announces many times a second: all but the inner walls, which may be thousands."""
        return MatchConfig(game=self.game, arena=self.arena.model_copy(update={"walls": ()}))

    def difference(self, other: "MatchConfig") -> tuple[str, object, object] | None:
        """The first key in which they differ, with its value here and there."""
        theirs = other.model_dump(mode="json")
        for section, values in self.model_dump(mode="json").items():
            for key in values | theirs[section]:
                if values.get(key) != theirs[section].get(key):
                    own, others = (getattr(getattr(each, section), key, None) for each in (self, other))
                    return f"{section}.{key}", values.get(key, own), theirs[section].get(key, others)
        return None

    @model_validator(mode="after")
    def _fits(self) -> "MatchConfig":
        self.area  # noqa: B018 - The rules refuse an arena that they do not fit.
        return self
