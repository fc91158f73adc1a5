"""Networks, learning on rsl-rl, and export."""
