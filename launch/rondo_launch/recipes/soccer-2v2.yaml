# Keys left out take their defaults, which docs/recipes.md lists.
format_version: 1
description: Burgers play 2 a side.
game:
  name: soccer
teams: [2, 2]
