"""What a robot is: its spec, its model, its drive and its driver."""
