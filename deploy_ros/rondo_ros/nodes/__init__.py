"""The ROS 2 nodes, one to a process, and the plumbing that they share."""
