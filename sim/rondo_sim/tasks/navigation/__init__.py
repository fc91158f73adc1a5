"""Navigation: each robot drives to its own goal, by its lidar and its odometry."""
