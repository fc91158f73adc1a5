"""Target tracking, and its scripted trackers and targets."""
