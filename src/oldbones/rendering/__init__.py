"""Drawing a model: one camera, one draw list, and the renderers that draw it."""
