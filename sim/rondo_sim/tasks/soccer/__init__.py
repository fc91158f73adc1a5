"""Soccer, and its scripted team."""
