"""Many runs of one recipe, over seeds and settings."""
