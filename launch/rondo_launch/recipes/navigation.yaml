# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Each robot drives to its own goal, by lidar and odometry alone. Trained on 16; run it with teams=[128,0].
game:
  name: navigation
robot:
  name: turtlebot3
teams: [16, 0]
density:
  area: 3
  obstacles: 0
training:
  backend: planar
  scheme: student-only
  samples: 120000000
  # Robots that turn back at their goals keep the doors busy, and few samples are of one that is parked.
  # A beginner only jams a narrow door, so the first ones are wide.
  game:
    layouts: [clutter, doorway, corridor, circle, doorway, rooms, corridor, doorway]
    trips: 6
    seconds: 60
    openings: [0.9, 1.4]
  worlds: 128
  steps: 16
  epochs: 2
  minibatches: 8
  discount: 0.98
  persistence: 0.8
  exploration: 0.5
  final_exploration: 0.2
  action_decay: 0.002
  mixed_precision: true
  network: {hidden: [192, 128]}
  phases:
    - after: 10000000
      game: {seconds: 90, openings: [0.7, 1.1]}
      steps: 32
      discount: 0.99
      gae_lambda: 0.95
    # Each phase also draws new floor plans.
    - after: 30000000
      game: {seconds: 120, openings: [0.6, 0.9]}
      discount: 0.993
    - after: 55000000
    - after: 75000000
    - after: 95000000
