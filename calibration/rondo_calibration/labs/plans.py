"""What sets each lab apart. The shipped rooms show these labs, so any change of look calls for baking them again."""

from dataclasses import dataclass
from typing import Literal

from rondo_core.errors import RondoError
from rondo_core.settings import suggest

CLEAR = 1.6
"""Nothing stands within this many metres of the origin along both x and y."""

Colour = tuple[int, int, int]
Pattern = Literal["concrete", "carpet", "planks", "tiles", "plaster", "bricks", "panels"]
Finish = tuple[Pattern, Colour]


@dataclass(frozen=True)
class Plan:
    description: str
    seed: int
    reach: tuple[float, float, float, float]
    """From the origin to the walls at +y, -x, -y and +x, in metres."""
    height: float
    floor: Finish
    walls: Finish
    dado: Colour
    """The paint on the foot of the walls."""
    ceiling: Finish
    wood: Colour
    metal: Colour
    light: tuple[float, float, float]
    pieces: tuple[str, str, str, str]
    """What stands along each wall, from left to right."""


PLANS = {
    "workshop": Plan(
        description="A synthetic workshop: stained concrete, white brick, benches and racks of parts",
        seed=1,
        reach=(2.9, 3.7, 3.3, 2.8),
        height=3.0,
        floor=("concrete", (150, 150, 146)),
        walls=("bricks", (222, 220, 210)),
        dado=(84, 128, 108),
        ceiling=("panels", (190, 192, 195)),
        wood=(196, 158, 104),
        metal=(62, 92, 140),
        light=(1.0, 1.0, 1.0),
        pieces=(
            "bench drawers bench rack",
            "rack door cartons window",
            "whiteboard lockers rack bench",
            "window rack cartons desk",
        ),
    ),
    "office": Plan(
        description="A synthetic office: blue carpet tiles, cream walls, desks and bookcases",
        seed=2,
        reach=(3.2, 2.7, 2.7, 3.4),
        height=2.6,
        floor=("carpet", (84, 100, 128)),
        walls=("plaster", (232, 222, 198)),
        dado=(206, 192, 164),
        ceiling=("tiles", (228, 228, 222)),
        wood=(176, 128, 84),
        metal=(178, 180, 184),
        light=(1.04, 1.02, 0.98),
        pieces=(
            "desk drawers desk bookcase",
            "bookcase whiteboard door drawers",
            "window bookcase sofa",
            "desk window bookcase cartons",
        ),
    ),
    "hall": Plan(
        description="A synthetic hall: a bright, wide room with a wooden floor, windows and lockers",
        seed=3,
        reach=(3.0, 4.3, 3.9, 3.5),
        height=3.2,
        floor=("planks", (204, 164, 112)),
        walls=("panels", (226, 232, 236)),
        dado=(120, 164, 186),
        ceiling=("tiles", (238, 238, 238)),
        wood=(220, 196, 152),
        metal=(186, 62, 52),
        light=(1.12, 1.13, 1.15),
        pieces=(
            "window sofa window window",
            "lockers door whiteboard bookcase cartons",
            "desk whiteboard rack sofa drawers",
            "bookcase bench door lockers rack",
        ),
    ),
    "basement": Plan(
        description="A synthetic basement: dim and cramped, with green tiles, red brick and stacked stores",
        seed=4,
        reach=(2.6, 2.6, 3.1, 2.9),
        height=2.5,
        floor=("tiles", (112, 134, 112)),
        walls=("bricks", (164, 100, 78)),
        dado=(128, 120, 112),
        ceiling=("concrete", (150, 146, 138)),
        wood=(128, 94, 62),
        metal=(104, 112, 104),
        light=(0.94, 0.87, 0.75),
        pieces=(
            "rack cartons rack drawers",
            "door bench lockers cartons",
            "cartons whiteboard rack",
            "bookcase desk cartons rack",
        ),
    ),
}


def find_plan(name: str) -> Plan:
    if name not in PLANS:
        raise RondoError(f"there is no lab '{name}'; {suggest(name, PLANS)}")
    return PLANS[name]
