"""The layers that an update spends its time in, with gradients written by hand.

Networks this small spend half of autograd's time outside their matrix products. The same forward code trains, plays
and is exported, and needs no compiler.
"""
