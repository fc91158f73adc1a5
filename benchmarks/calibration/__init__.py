"""How right a fit of dynamics is."""
