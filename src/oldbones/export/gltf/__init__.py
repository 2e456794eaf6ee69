"""glTF 2.0, after the Khronos specification. `scene.py` puts the pieces together."""

from oldbones.export.gltf.scene import build_document

__all__ = ["build_document"]
