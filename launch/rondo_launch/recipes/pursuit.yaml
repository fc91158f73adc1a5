# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 2
description: Three TurtleBot3 Burgers catch a faster evader among obstacles that block motion and sight.
game:
  name: pursuit
robot:
  name: turtlebot3
teams: [3, 1]
training:
  backend: planar
  samples: 70000000
  worlds: 1024
  steps: 8
  epochs: 1
  minibatches: 8
  # With a longer horizon a beginner learns only to run after the evader, and never to close it in.
  discount: 0.98
  mixed_precision: true
  phases:
    - after: 7000000
      # In a wide arena, a team that is paid much for its ground only holds the middle.
      rewards: {capture: 4, encircle: 1.2, approach: 0.3, surround: 1}
      steps: 32
      minibatches: 16
      discount: 0.992
      gae_lambda: 0.95
      # Noise that lasts finds a tactic sooner, and noise that does not refines it further.
      persistence: 0.3
      kl: 0.04
      final_exploration: 0.25
      arenas: {scale: [1.2, 2.2], share: 0.9}
      turnover: {fewest: [2, 1], share: 0.05}
      league: {opponents: [scripted, scripted, varied]}
