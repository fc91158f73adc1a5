"""The match log: an MCAP file of standard ROS 2 messages, the same from simulation and from robots."""
