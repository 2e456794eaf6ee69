"""Direct3D's own ideas: vertex elements, FVF codes, declarations, vs_1_1 shaders and device caps."""

from typing import TYPE_CHECKING

from oldbones.lazy import lazy_names

if TYPE_CHECKING:
    from oldbones.d3d.caps import PROFILES, Caps, read_caps
    from oldbones.d3d.converting.comparing import Check
    from oldbones.d3d.converting.conversion import Conversion, Input
    from oldbones.d3d.converting.downgrade import convert, repack_as_fvf
    from oldbones.d3d.converting.options import Options
    from oldbones.d3d.converting.report import conversion_files, conversion_report
    from oldbones.d3d.converting.upgrade import Upgrade, to_d3d9, to_fvf
    from oldbones.d3d.converting.vertex_format import VertexFormat
    from oldbones.d3d.declaration import Declaration
    from oldbones.d3d.elements import Element, Method, Semantic, Type, Usage
    from oldbones.d3d.fvf import FVF, fvf_elements, fvf_source
    from oldbones.d3d.planning import Blending, Demand, Plan, plan_blending
    from oldbones.d3d.reading import read_declaration, read_shader
    from oldbones.d3d.states import VertexBlend, world_matrix
    from oldbones.d3d.tokens import Tokens
    from oldbones.d3d.vs.assembler import assemble
    from oldbones.d3d.vs.bytecode import from_bytecode, to_bytecode
    from oldbones.d3d.vs.interpreter import run_shader
    from oldbones.d3d.vs.listing import disassemble
    from oldbones.d3d.vs.program import Shader
    from oldbones.d3d.vs.rules import check_shader

__all__ = [
    "FVF",
    "PROFILES",
    "Blending",
    "Caps",
    "Check",
    "Conversion",
    "Declaration",
    "Demand",
    "Element",
    "Input",
    "Method",
    "Options",
    "Plan",
    "Semantic",
    "Shader",
    "Tokens",
    "Type",
    "Upgrade",
    "Usage",
    "VertexBlend",
    "VertexFormat",
    "assemble",
    "check_shader",
    "conversion_files",
    "conversion_report",
    "convert",
    "disassemble",
    "from_bytecode",
    "fvf_elements",
    "fvf_source",
    "plan_blending",
    "read_caps",
    "read_declaration",
    "read_shader",
    "repack_as_fvf",
    "run_shader",
    "to_bytecode",
    "to_d3d9",
    "to_fvf",
    "world_matrix",
]

# Imported on first use, so that the .x reader pays only for the table of elements.
_HOMES = {
    "Blending": "planning",
    "Caps": "caps",
    "Check": "converting.comparing",
    "Conversion": "converting.conversion",
    "Declaration": "declaration",
    "Demand": "planning",
    "Element": "elements",
    "FVF": "fvf",
    "Input": "converting.conversion",
    "Method": "elements",
    "Options": "converting.options",
    "PROFILES": "caps",
    "Plan": "planning",
    "Semantic": "elements",
    "Shader": "vs.program",
    "Tokens": "tokens",
    "Type": "elements",
    "Upgrade": "converting.upgrade",
    "Usage": "elements",
    "VertexBlend": "states",
    "VertexFormat": "converting.vertex_format",
    "assemble": "vs.assembler",
    "check_shader": "vs.rules",
    "conversion_files": "converting.report",
    "conversion_report": "converting.report",
    "convert": "converting.downgrade",
    "disassemble": "vs.listing",
    "from_bytecode": "vs.bytecode",
    "fvf_elements": "fvf",
    "fvf_source": "fvf",
    "plan_blending": "planning",
    "read_caps": "caps",
    "read_declaration": "reading",
    "read_shader": "reading",
    "repack_as_fvf": "converting.downgrade",
    "run_shader": "vs.interpreter",
    "to_bytecode": "vs.bytecode",
    "to_d3d9": "converting.upgrade",
    "to_fvf": "converting.upgrade",
    "world_matrix": "states",
}
__getattr__ = lazy_names(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
