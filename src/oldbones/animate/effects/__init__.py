"""Particles and ribbons, as a function of the time alone.

Nothing is stepped. `births` says when each particle is born, `history` what its emitter was doing then, and the
kernels work out in closed form where it is now. `simulation` joins them.
"""
