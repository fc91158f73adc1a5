# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 1
description: Three Crazyflies catch a faster one among columns that block flight and sight.
game:
  name: pursuit
robot:
  name: crazyflie
teams: [3, 1]
arena:
  size: [4, 4]
training:
  samples: 10000000
  network: {encoder: graph}
  turnover: {fewest: [2, 1], fail: 0.3}
