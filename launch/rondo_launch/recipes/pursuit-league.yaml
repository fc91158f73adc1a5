# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 1
description: The shipped pursuers train on against evaders that learn too, and so catch ones they have never met.
game:
  name: pursuit
teams: [3, 1]
# In the game of `pursuit` almost any evader is caught, so it would have nothing to learn from.
opponent_speed: 2
arena:
  size: [4, 4]
training:
  samples: 4000000
  warm_start: pursuit
  league:
    sides: parallel
    latest: 0.45
    pool: 0.3
    courts: 2
    snapshot_samples: 500000
