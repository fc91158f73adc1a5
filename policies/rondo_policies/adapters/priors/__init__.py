"""Tactics and motions that are written by hand. A policy has those that its recipe names."""
