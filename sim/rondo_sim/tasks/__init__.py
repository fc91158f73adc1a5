"""Tasks, each written once on tensors shaped `[world, robot, ...]`, for any backend."""
