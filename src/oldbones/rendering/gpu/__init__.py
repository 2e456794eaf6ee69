"""The hardware renderer, on wgpu. Without wgpu, importing it raises an `OldbonesError` that says what to install."""

from importlib.util import find_spec

from oldbones.errors import OldbonesError

if not find_spec("wgpu"):
    raise OldbonesError("drawing on the GPU needs wgpu: pip install 'oldbones[gpu]'")
