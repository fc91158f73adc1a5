"""Players that serve in any task: policy files, controllers and yardsticks."""
