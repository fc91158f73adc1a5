"""A lab's own game in numbers, words, charts and video, by the rules that its log carries."""
