"""Policies, rosters, hardware profiles and options, checked against each other."""
