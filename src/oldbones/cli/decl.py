"""`oldbones decl`."""

import json as json_module
import os
import re
import sys
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from oldbones import limits
from oldbones.cli.decl_options import DeviceOptions, SourceOptions, by_stream
from oldbones.cli.messages import report, say
from oldbones.errors import UsageError

if TYPE_CHECKING:
    from oldbones.d3d import Check, Conversion, Declaration, Upgrade


def decl(
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    shader: Annotated[Path | None, Parameter(metavar="FILE")] = None,
    vertices: Annotated[Sequence[str], Parameter(metavar="FILE")] = (),
    output: Annotated[Path | None, Parameter(alias="-o", metavar="DIR")] = None,
    to: Literal["d3d8", "d3d9", "fvf"] | None = None,
    json: bool = False,
    tokens: bool = False,
    device: DeviceOptions = DeviceOptions(),  # noqa: B008
    source: SourceOptions = SourceOptions(),  # noqa: B008
) -> None:
    """Convert a vertex declaration between Direct3D 9 and 8, with its vs_1_1 shader and its vertices.

    Parameters
    ----------
    file
        A D3DVERTEXELEMENT9 or D3DVSD array, in C or binary; an FVF, in a file or as it stands; or - for standard input.
    shader
        The vs_1_1 shader that reads it, as assembly or bytecode.
    vertices
        A vertex buffer to repack. Repeat it for each stream in order, or give STREAM=FILE.
    output
        A folder for the declaration, the shader, the vertices and the report.
    to
        By default d3d8, or d3d9 when given Direct3D 8's tokens.
    json
        Print the whole report as JSON.
    tokens
        Print only the D3DVSD tokens, in hexadecimal.
    """
    from oldbones import d3d
    from oldbones.files.folder import read_bytes
    from oldbones.output import write_set

    declaration = _read(file, source)
    program = d3d.read_shader(shader, defines=source.defines(), include=source.include) if shader else None
    paths = {stream: Path(name) for stream, name in by_stream(vertices, declaration, "--vertices").items()}
    buffers = {stream: read_bytes(path) for stream, path in paths.items()} or None
    adapting = buffers or device != DeviceOptions()
    to = to or ("d3d9" if declaration.form == "d3d8" and not (adapting or tokens) else "d3d8")
    _refuse_mismatches(to, bool(program), bool(adapting), device.fixed_function, tokens, json)

    result: Conversion | Upgrade
    if to == "d3d8":
        result = d3d.convert(declaration, program, buffers, **device.values(declaration))
    elif device.fixed_function:
        result = d3d.repack_as_fvf(declaration, buffers, **device.values(declaration))
    else:
        result = d3d.to_fvf(declaration) if to == "fvf" else d3d.to_d3d9(declaration, program)

    if output:
        inputs = [*declaration.paths, *(program.paths if program else ()), *paths.values()]
        write_set(output, d3d.conversion_files(result, to == "fvf"), inputs)
    report(result.notices)
    if buffers and not device.stride and isinstance(result, d3d.Conversion):
        sizes = " and ".join(str(result.original_strides[stream]) for stream in buffers)
        say("note", f"the vertices were read as {sizes} bytes each; if they are padded, give --stride")
    if buffers and not output:
        say("note", "the vertices were checked but not written: name a folder with -o")
    if json:
        print(json_module.dumps(d3d.conversion_report(result, to == "fvf"), indent=2))
    elif tokens and isinstance(result, d3d.Conversion):
        print("\n".join(f"0x{token:08X}" for token in result.tokens))
    else:
        print(_as_c(result, to == "fvf"))


def _read(file: str, source: SourceOptions) -> Declaration:
    from oldbones.d3d import read_declaration

    given: bytes | str | Path = Path(file)
    origin = "the argument"
    if file == "-":
        if sys.stdin is None:
            raise UsageError("standard input is closed; name a file")
        given, origin = sys.stdin.buffer.read(limits.SOURCE_BYTES.most + 1), "standard input"
    elif re.match(r"\(*\s*D3DFVF_|(0[xX][0-9a-fA-F]+|[0-9]+)$", file) and not os.path.exists(file):  # noqa: PTH110
        given = file
    elif file.startswith("--"):
        raise UsageError(f"unknown option {file}")
    return read_declaration(given, name=source.name, defines=source.defines(), include=source.include, origin=origin)


def _refuse_mismatches(to: str, shader: bool, adapting: bool, fixed_function: bool, tokens: bool, json: bool) -> None:
    if tokens and (json or to != "d3d8"):
        raise UsageError("--tokens goes only with --to d3d8, and not with --json")
    if to == "fvf" and shader:
        raise UsageError("--to fvf takes no shader")
    if to == "d3d9" and adapting:
        raise UsageError("Direct3D 9 takes the vertices as they are: --vertices and the device's options do not apply")
    if to == "fvf" and adapting and not fixed_function:
        raise UsageError("--to fvf changes the vertices only with --fixed-function")


def _as_c(result: Conversion | Upgrade, as_fvf: bool) -> str:
    """It compiles as it stands: all but the declaration is a comment, and holds no text from the input."""
    from oldbones.d3d import fvf_source

    code = result.source
    if as_fvf and result.fvf is not None:
        code = f"DWORD fvf = {fvf_source(result.fvf)}; /* 0x{result.fvf:X} */\n"
    return "\n".join([code, "/*", *_account(result), "*/"])


def _account(result: Conversion | Upgrade) -> Iterator[str]:
    from oldbones.d3d import Conversion, fvf_source

    if isinstance(result, Conversion):
        yield "Registers"
        for register, _, after, _ in result.inputs:
            place = "from the tessellator" if after.method else f"stream {after.stream}, offset {after.offset}"
            yield f"  v{register:<3} {after.semantic!s:<14} {after.type.name:<9} {place}"
    yield "Strides"
    yield from (f"  stream {stream}: {stride} bytes" for stream, stride in result.strides.items())
    if result.fvf is not None:
        yield f"FVF\n  0x{result.fvf:X} = {fvf_source(result.fvf)}"
    yield "Changes"
    for change in result.changes or ["None: the vertices stay as they are."]:
        yield textwrap.fill(change, 116, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False)
    if result.check.vertices:
        yield f"Check\n  {_verdict(result.check)}"
    if result.shader and result.assembly:
        yield f"Shader ({result.shader.slots} slots)\n{textwrap.indent(result.assembly.rstrip(), '  ')}"


def _verdict(check: Check) -> str:
    if check.output is None:
        return f"Before and after are the same on {check.vertices:,} vertices."
    return f"The largest difference on {check.vertices:,} vertices is {check.difference:.3g}, in {check.output}."
