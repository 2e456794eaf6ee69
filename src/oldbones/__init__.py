"""Open, pose, draw and convert the skinned models of the Direct3D 8/9 era."""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, so that a command waits only for what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
