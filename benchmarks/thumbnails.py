"""From file to 512x512 PNG on disk: the corpus's M2 files over and over, each stage on one core, then whole batches.

The stages' times are means, in which spells weigh most: their particles cover each pixel up to fifty times.
"""

import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from harness import CORPUS, Row, main, peak_megabytes

import oldbones
from oldbones.export.pictures import encode_still, picture_format
from oldbones.model.surfaces import surfaces
from oldbones.output import write_files
from oldbones.rendering.pictures import showing_best


def stages(models, target):
    seconds = Counter()

    def timed(stage, call, *arguments, **keywords):
        start = time.perf_counter()
        result = call(*arguments, **keywords)
        seconds[stage] += time.perf_counter() - start
        return result

    for path in models:
        model = timed("read the model", oldbones.load, path)
        timed(
            "find and decode textures",
            lambda model: [s.image.levels for x in surfaces(model) for s in x.samplers],
            model,
        )
        timed("read effects, and choose a spell's moment", showing_best, model)
        pixels = timed("pose, frame and draw", oldbones.render, model)
        content = timed("encode the PNG", encode_still, pixels, picture_format("png"))
        timed("write it", write_files, {target: content})
    return seconds


def batch(models, count, scratch, workers):
    """Seconds for `oldbones render` on a tree of so many models, and the peak megabytes of any one process."""
    tree, inputs = scratch / "tree", []
    for number in range(count):
        copy, model = divmod(number, len(models))
        if not (tree / str(copy)).exists():
            shutil.copytree(scratch / "corpus", tree / str(copy), copy_function=os.link)
        inputs.append(Path(str(copy), models[model].relative_to(CORPUS / "m2")))
    command = [
        sys.executable,
        "-m",
        "oldbones",
        "render",
        *inputs,
        "-o",
        scratch / f"{count}-{workers}",
        "-j",
        str(workers),
    ]
    start = time.perf_counter()
    megabytes = peak_megabytes(command, tree)
    return time.perf_counter() - start, megabytes


def opens(path):
    try:
        return oldbones.render(oldbones.load(path), size=8).size
    except oldbones.OldbonesError:
        return False


def rows():
    models = list(filter(opens, sorted((CORPUS / "m2").rglob("*.m2", case_sensitive=False))))
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ["OLDBONES_THREADS"] = "1"
        seconds = stages(models, scratch / "a.png")
        for stage, spent in seconds.items():
            yield Row(f"{stage} ({spent / seconds.total():.0%})", spent / len(models))

        shutil.copytree(CORPUS / "m2", scratch / "corpus")
        alone, _ = batch(models, 2000, scratch, workers=1)
        del os.environ["OLDBONES_THREADS"]
        for count in (200, 2000):
            spent, megabytes = batch(models, count, scratch, workers=2)
            job = f"{count:,} models, two cores ({count / spent:.0f} a second, {megabytes:.0f} MB a worker)"
            yield Row(job, spent, "one core", alone, 1.8) if count == 2000 else Row(job, spent)


if __name__ == "__main__":
    main(rows)
