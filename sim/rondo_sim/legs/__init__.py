"""Robots on two legs, which take a target for each joint."""
