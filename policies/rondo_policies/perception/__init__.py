"""For a policy with a camera: from frames to the readings that motion capture would give."""
