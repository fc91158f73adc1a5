format_version: 2
description: An OP3 kicks a ball from standing, as hard as it can, and stays up.
base: kick
# Its servos are slow. For less pay it only jabs, and never draws the foot back.
rewards:
  kick: 12
  fall: 3
  reach: 0.5
poise:
  jerk: 0.015
  sway: 0.2
training:
  samples: 9000000
  discount: 0.99
  exploration: 0.9
  final_exploration: 0.3
  kl: 0.08
  joint_persistence: 0.7
  entropy: 0.008
