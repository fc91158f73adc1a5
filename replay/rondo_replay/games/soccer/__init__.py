"""Soccer in numbers, words, charts and video."""
