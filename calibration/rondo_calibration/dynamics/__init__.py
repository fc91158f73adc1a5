"""The simulator, fitted to logs: short segments of them are played again in batches of MuJoCo worlds."""
