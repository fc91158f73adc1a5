"""The games, for learners from outside Rondo. They give raw readings and take commands, with no adapter between."""
