"""Rondo on ROS 2. Only `nodes` and `launching` import ROS; all that decides anything runs without it."""
