"""Scenes, physics backends, sensors, games and scripted players, on tensors shaped `[world, robot, ...]`."""
