"""Porting a model to Direct3D 8: buffers, shaders, states, textures and clips, with a manifest of them all."""
