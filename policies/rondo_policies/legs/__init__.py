"""Playing on legs: a gait clock and a sense of balance round networks that give every joint's target."""
