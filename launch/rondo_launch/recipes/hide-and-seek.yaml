# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Three seekers that talk, and a hider, learn against each other among walls and boxes.
game:
  name: hide-and-seek
teams: [3, 1]
training:
  backend: planar
  # A teacher who saw the hider would never learn to search.
  scheme: student-only
  samples: 16000000
  worlds: 512
  steps: 16
  minibatches: 8
  gae_lambda: 0.95
  # Under noise that lasts, a robot that steers in its own axes learns to undo its last command, and shuffles.
  persistence: 0
  exploration: 0.6
  final_exploration: 0.25
  entropy: 0.008
  action_decay: 0.002
  mixed_precision: true
  network: {message: 4, memory: 32, latent: 16, hidden: [64, 64]}
  league:
    sides: parallel
    other_worlds: 0.25
    latest: 0.8
    pool: 0.2
    courts: 1
    snapshot_samples: 2000000
  # Each phase also draws new floor plans.
  phases:
    - after: 5000000
      steps: 32
    # Pay for searching keeps seekers apart, which need not be the best way to win.
    - after: 10000000
      rewards: {search: 2, rally: 0.5}
