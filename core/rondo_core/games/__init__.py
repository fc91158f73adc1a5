"""The rules of each game, which the simulator, a referee on the floor and replay share."""
