# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 1
description: Three Burgers catch a faster evader from their cameras and odometry alone, in four synthetic labs.
game:
  name: pursuit
teams: [3, 1]
camera:
  rooms: [basement, hall, office, workshop]
training:
  warm_start: pursuit
  samples: 2000000
  worlds: 64
  # The teacher has little left to learn, and the student must learn to look.
  student_share: 0.8
  imitation: 0.1
  steps: 32
  exploration: 0.35
  final_exploration: 0.15
