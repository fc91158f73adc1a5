"""Faults injected into the nodes' control loop, and fair play through the same loop."""
