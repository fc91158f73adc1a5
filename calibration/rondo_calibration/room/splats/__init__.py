"""Rooms as 3-D Gaussian splats, which phones and splatfacto make."""
