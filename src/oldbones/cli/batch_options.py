"""What `render` and `convert` share when they take many inputs."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from oldbones.cli import messages
from oldbones.cli.messages import progress_bar, say
from oldbones.cli.model_options import NO_MODEL, ModelOptions
from oldbones.cli.sections import section
from oldbones.errors import UsageError, printable
from oldbones.files.patterns import is_pattern

if TYPE_CHECKING:
    from oldbones.batch.report import Report

_FAILURES_SHOWN = 20
_FILE_SUFFIXES = ".png .apng .jpg .jpeg .webp .gif .glb .gltf .obj .stl"


@Parameter(name="*")
@section("Many inputs", 3)
@dataclass(frozen=True)
class BatchOptions:
    to: Annotated[str | None, Parameter(metavar="FORMAT")] = None
    "The format of the files in an output folder. By default png for pictures, and glb for models."

    gallery: bool = False
    "Also write a searchable index.html."

    workers: Annotated[int | None, Parameter(alias="-j", metavar="N")] = None
    "How many cores to use. By default, all."

    def applies(self, inputs: tuple[Path, ...], output: Path, reading: ModelOptions) -> bool:
        """Whether `output` is a folder."""
        ids = sum(len(span) for spans in reading.id_spans().values() for span in spans)
        if not (inputs or ids or reading.race):
            raise UsageError(NO_MODEL)
        if str(output) == "-":
            raise UsageError("-o takes a file or a folder: nothing is written to standard output")
        if ids and (stray := [path for path in inputs if str(path).strip(",").isdecimal() and not path.exists()]):
            raise UsageError(f"{stray[0]}: is not a file; give several display ids as 1,5,10-20 or as @FILE")
        many = len(inputs) + ids > 1 or any(path.is_dir() or is_pattern(path) for path in inputs)
        names_a_file = output.suffix.lower() in _FILE_SUFFIXES.split() and not output.is_dir()
        if names_a_file and (many or self.gallery):
            given = f" ({inputs[0]}, {inputs[1]}{', ...' if inputs[2:] else ''})" if inputs[1:] else ""
            raise UsageError(f"{output}: for several models{given} the output is a folder, and --to names the format")
        if names_a_file and self.to and _format_name(self.to) != _format_name(output.suffix):
            raise UsageError(f"--to {self.to} disagrees with {output}")
        is_folder = many or self.gallery or bool(self.to) or output.is_dir() or not output.suffix
        return is_folder and not names_a_file and bool(inputs or ids)

    def run(
        self,
        batch: Callable[..., Report],
        inputs: tuple[Path, ...],
        output: Path,
        reading: ModelOptions,
        **options: Any,
    ) -> int:
        """Run the batch, print its summary, and give the exit status."""
        report = batch(
            inputs,
            output,
            **({"to": self.to} if self.to else {}),
            displays=reading.displays(),
            reading=reading.keywords(),
            workers=self.workers,
            gallery=self.gallery,
            progress=lambda outcomes, count: progress_bar(outcomes, count, "Working"),
            **options,
        )
        _summarize(report, output)
        return 1 if report.failures else 0


def _format_name(suffix: str) -> str:
    return suffix.lower().removeprefix(".").replace("jpeg", "jpg")


def _summarize(report: Report, output: Path) -> None:
    from oldbones.batch.report import NAME

    for warning in report.warnings:
        say("warning", warning.message)
    for outcome in report.failures[:_FAILURES_SHOWN]:
        error = outcome.error or ""
        say("error", error if outcome.label in error else f"{outcome.label}: {error}")
    print(", ".join(f"{count:,} {status}" for status, count in report.counts.items()))
    kinds = Counter(kind for outcome in report.outcomes for kind in {warning.kind for warning in outcome.warnings})
    if len(report.outcomes) == 1:
        messages.report(report.outcomes[0].warnings)
    elif kinds:
        print("models with warnings:", ", ".join(f"{count:,} {kind}" for kind, count in sorted(kinds.items())))
    print(printable(f"details are in {output / NAME}"))
