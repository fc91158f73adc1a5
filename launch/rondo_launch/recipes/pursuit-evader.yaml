# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 1
description: The evader of pursuit learns to escape the scripted pursuers and the shipped ones.
game:
  name: pursuit
teams: [3, 1]
team: red
training:
  samples: 1200000
  league:
    opponents: [scripted, pursuit]
