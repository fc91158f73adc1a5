"""Bags from `ros2 bag record`, for any command that reads logs. No ROS is needed."""
