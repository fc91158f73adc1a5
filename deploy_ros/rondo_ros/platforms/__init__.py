"""How each kind of robot is brought to rest."""
