"""The part of a recipe that says what learns, and how."""
