"""Direct3D's own ideas: vertex elements, FVF codes, declarations, vs_1_1 shaders and device caps."""
