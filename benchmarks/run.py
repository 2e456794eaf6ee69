"""Runs every benchmark, or those named, each in a process of its own, and prints the tables of docs/benchmarks.md."""

import os
import platform
import subprocess
import sys

from harness import HERE


def main():
    scripts = [HERE / f"{name}.py" for name in sys.argv[1:]]
    scripts = scripts or [path for path in sorted(HERE.glob("*.py")) if "main(rows)" in path.read_text("utf-8")]
    scripts = [script for script in scripts if script.stem not in ("harness", "run")]
    print(f"{platform.machine()}, {os.process_cpu_count()} cores, Python {platform.python_version()}")
    for script in scripts:
        summary = script.read_text("utf-8").split('"""')[1].strip()
        print(f"\n## {script.stem}\n\n{summary}\n", flush=True)
        subprocess.run([sys.executable, script], check=True)


if __name__ == "__main__":
    main()
