"""What touches what. A robot's wheels or feet have collision bit 1, and all of it that can be run into has bit 2."""

from typing import Any

FLOOR_BIT, STANDING_BIT = 1, 2
PLANAR_BIT = 4
"""Planar bodies that meet each other have this one."""

FLOOR: dict[str, Any] = {"contype": 0, "conaffinity": FLOOR_BIT, "priority": -2}
"""For a geom that is driven over. Whatever rolls on it sets the friction."""
STANDING: dict[str, Any] = {"contype": 0, "conaffinity": STANDING_BIT, "condim": 1}
"""For a fixed geom that is run into."""
