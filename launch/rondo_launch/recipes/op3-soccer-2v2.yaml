# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Two OP3 humanoids a side. It learns teamwork on the footwork of op3-soccer.
game: {name: soccer, goal_width: 0.8, border: 0.5, ball_radius: 0.07, stuck_seconds: 12}
robot:
  name: op3
teams: [2, 2]
arena:
  size: [6, 5]
randomisation:
  ball_size: [0.92, 1.08]
  ball_mass: [0.15, 0.22]
  ball_rolling: [0.025, 0.045]
  ball_bounce: [0.4, 0.6]
rewards: {goal: 2, advance: 0.25, opening: 1.2, lookahead: 1, draw: 2, grouping: 3}
# The footwork is kept, so nothing is paid for style.
poise: {down: 0.08, jerk: 0, effort: 0, awry: 0, sway: 0}
training:
  warm_start: op3-soccer
  keep_footwork: true
  scheme: student-only
  samples: 28000000
  worlds: 256
  steps: 48
  epochs: 2
  minibatches: 4
  discount: 0.997
  gae_lambda: 0.97
  exploration: 0.25
  final_exploration: 0.15
  persistence: 0.95
  joint_persistence: 0.4
  # It starts from good play, which larger steps lose as fast as they gain.
  kl: 0.006
  fallen_starts: 0
  scattered_starts: 0.5
  mixed_precision: false
  barrier: {on_legs: true, margin: 0.1}
  network:
    hidden: [128, 128]
