"""Playing from a camera: a learned tracker turns frames and odometry into what motion capture would have told."""
