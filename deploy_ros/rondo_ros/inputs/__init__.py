"""From a robot's topics to its readings."""
