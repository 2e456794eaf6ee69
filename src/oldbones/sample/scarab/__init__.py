"""A jewelled clockwork scarab. Axes are the M2 format's: +X forward, +Y left, +Z up; the ground is at Z = 0."""
