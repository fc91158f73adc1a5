"""Through the nodes. Run these with `make benchmark-NAME`, which builds the workspace."""
