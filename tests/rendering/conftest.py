import pytest
from support import scenes


@pytest.fixture(params=["cpu", "gpu"])
def each_renderer(request, monkeypatch):
    if request.param == "gpu":
        from support.gpu import gpu_renderer

        monkeypatch.setattr(scenes, "make_renderer", gpu_renderer)
