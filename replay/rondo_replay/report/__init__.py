"""A match in numbers, words and one HTML page."""
