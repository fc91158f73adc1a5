"""The `rondo` command, and the recipes that it runs."""
