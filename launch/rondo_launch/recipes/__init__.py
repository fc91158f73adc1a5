"""Recipes, and the shipped ones."""
