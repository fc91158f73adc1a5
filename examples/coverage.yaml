format_version: 2
description: Three Burgers sweep a floor with obstacles.
game:
  name: coverage.py:Coverage
teams: [3, 0]
training:
  samples: 4000000
  discount: 0.97
  final_exploration: 0.15
  # The scripted team heads for the game's targets, and shows the way round obstacles.
  kickstart: {teachers: [scripted], copy_first: 0.1}
