format_version: 2
description: Three Burgers sweep a floor with obstacles.
game:
  name: coverage.py:Coverage
teams: [3, 0]
training:
  samples: 4000000
