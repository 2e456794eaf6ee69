"""Every `python` and `sh` block of the manual runs, page by page, in a folder that holds the sample."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.corpus import need
from support.gpu import gpu_renderer

from oldbones import limits

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "(?:sh|python)")], ids=lambda page: page.name)
def test_examples_run(page, scarab, tmp_path):
    need(shutil.which("bash"), "bash")
    if page.name == "gpu.md":
        gpu_renderer()
    shutil.copytree(scarab.parent, tmp_path / "sample")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, program in (("sh", ["bash", "-e", "-c"]), ("python", [sys.executable, "-c"])):
        script = "\n".join(blocks(page, language))
        result = subprocess.run([*program, script], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr


@each_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_manual_states_every_limit():
    page = (ROOT / "docs" / "limits.md").read_text("utf-8")
    stated = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    assert [limit for limit in stated if f"| {limit.most:,} | {limit.what} |" not in page] == []
