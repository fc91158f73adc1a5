# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Three TurtleBot3 Burgers catch a faster evader among obstacles that block motion and sight.
game:
  name: pursuit
robot:
  name: turtlebot3
teams: [3, 1]
training:
  samples: 10000000
  worlds: 1024
  steps: 8
  epochs: 1
  minibatches: 8
  discount: 0.98
  mixed_precision: true
