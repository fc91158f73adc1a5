"""The policy as one module, and the files that store it."""
