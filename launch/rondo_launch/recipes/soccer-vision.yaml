# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: One Burger plays soccer from its camera and odometry alone, in four synthetic labs.
game:
  name: soccer
teams: [1, 1]
camera:
  rooms: [basement, hall, office, workshop]
training:
  priors: {approach: true, facing: true}
  warm_start: soccer-1v1
  samples: 1800000
  worlds: 192
  # The teacher has little left to learn, and the student must learn to look.
  student_share: 0.8
  imitation: 0.1
  steps: 32
  discount: 0.995
  gae_lambda: 0.95
  persistence: 0.95
  exploration: 0.35
  final_exploration: 0.12
  network:
    embedding: 32
    hidden: [128, 64]
  # It would act on believed positions, and keep the robot off walls that are not there.
  barrier:
    enabled: false
  league:
    opponents: [scripted, scripted, random]
  curriculum:
    kind: levels
    promotion: 0.65
