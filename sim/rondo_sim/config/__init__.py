"""The part of a recipe that says what is simulated. It holds data, and simulates nothing."""
