"""Direct3D's own ideas: vertex elements, FVF codes, declarations, vs_1_1 shaders and device caps."""

import lazy_loader

# The names are in __init__.pyi, and load on first use: the .x reader pays only for the table of elements.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
