"""Uses of an environment: evaluation, logged matches, the live world and checks of a robot."""
