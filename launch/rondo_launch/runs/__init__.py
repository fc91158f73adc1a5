"""The life of a training run, and sweeps of them."""
