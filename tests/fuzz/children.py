"""Running this package's programs in a process of their own, where a crash or a cap harms nothing else."""

import os
import subprocess
import sys
from pathlib import Path


def run_module(module, *arguments, folder, **settings):
    """Its standard output. It must end well."""
    paths = filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
    # Each thread's stack counts as memory, so more cores would need a higher cap.
    settings |= {"PYTHONPATH": os.pathsep.join(paths), "OLDBONES_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", module, *map(str, arguments)]
    child = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True, text=True, timeout=900)
    assert child.returncode == 0, f"status {child.returncode}\n{child.stdout}{child.stderr}"
    return child.stdout
