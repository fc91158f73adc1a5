"""Checks a robot's senses against each other, for the faults that fresh and finite readings can still hide."""
