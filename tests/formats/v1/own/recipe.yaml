format_version: 1
game: {name: "hill.py:KingOfTheHill", seconds: 1, x: -0.5}
robot: {name: rover.yaml}
teams: [1, 1]
