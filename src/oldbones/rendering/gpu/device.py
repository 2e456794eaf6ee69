"""Finding the graphics adapter."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import wgpu

from oldbones.errors import OldbonesError

_DRIVERS = (
    "your graphics card's Vulkan driver or, to draw without a card, Mesa's (apt install mesa-vulkan-drivers)"
    if sys.platform == "linux"
    else "a current driver for your graphics card"
)


@cache
def open_device() -> wgpu.GPUDevice:
    """The process's one device, on the most powerful adapter."""
    try:
        with _no_idle_complaints():
            adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
            return adapter.request_device_sync(label="oldbones")
    except ValueError as error:  # WGPUPY_WGPU_ADAPTER_NAME matches none
        raise OldbonesError(f"no graphics adapter was found: {error}") from error
    except RuntimeError as error:
        raise OldbonesError(f"no graphics adapter was found: install {_DRIVERS}") from error


def is_software(device: wgpu.GPUDevice) -> bool:
    return bool(device.adapter.info["adapter_type"] == "CPU")


def check_limit(device: wgpu.GPUDevice, name: str, needed: int, what: str) -> None:
    if needed > device.limits[name]:
        raise OldbonesError(f"{what}: {needed:,} is past this adapter's {name} of {device.limits[name]:,}")


@contextmanager
def _no_idle_complaints() -> Iterator[None]:
    """wgpu warns of each backend and feature that is absent, and Mesa of a server that has no XDG_RUNTIME_DIR."""
    logger, has_runtime_folder = logging.getLogger("wgpu"), "XDG_RUNTIME_DIR" in os.environ
    level = logger.level
    logger.setLevel(logging.ERROR if level == logging.WARNING else level)
    os.environ.setdefault("XDG_RUNTIME_DIR", os.devnull)
    try:
        yield
    finally:
        logger.setLevel(level)
        if not has_runtime_folder:
            del os.environ["XDG_RUNTIME_DIR"]
