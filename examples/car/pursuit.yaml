format_version: 2
description: Three cars catch a fourth that is faster.
robot:
  name: car.yaml
  embodiment: car.py:Car
opponent_speed: 1.25
training:
  samples: 4000000
