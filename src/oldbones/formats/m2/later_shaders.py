"""Shader selection from version 265 (Cataclysm) on, where the value on disk is final."""

from oldbones.formats.m2.shaders import (
    ADD,
    ADD_NA,
    ENV,
    MOD2X,
    MOD2X_NA,
    OPAQUE,
    OPERATIONS,
    SECOND_UV,
    SPECIAL,
    Effect,
)

# By the low bits of a special value. The first three are 3.3.5a's merged effects, numbered one lower.
_TABLE = (
    ("Diffuse_T1_Env", "Combiners_Opaque_Mod2xNA_Alpha"),
    ("Diffuse_T1_Env", "Combiners_Opaque_AddAlpha"),
    ("Diffuse_T1_Env", "Combiners_Opaque_AddAlpha_Alpha"),
    ("Diffuse_T1_Env_T1", "Combiners_Opaque_Mod2xNA_Alpha_Add"),
    ("Diffuse_T1_Env", "Combiners_Mod_AddAlpha"),
    ("Diffuse_T1_T1", "Combiners_Opaque_AddAlpha"),
    ("Diffuse_T1_T1", "Combiners_Mod_AddAlpha"),
    ("Diffuse_T1_Env", "Combiners_Mod_AddAlpha_Alpha"),
    ("Diffuse_T1_Env", "Combiners_Opaque_Alpha_Alpha"),
    ("Diffuse_T1_Env_T1", "Combiners_Opaque_Mod2xNA_Alpha_3s"),
    ("Diffuse_T1_T1", "Combiners_Opaque_AddAlpha_Wgt"),
    ("Diffuse_T1_Env", "Combiners_Mod_Add_Alpha"),
    ("Diffuse_T1_Env", "Combiners_Opaque_ModNA_Alpha"),
    ("Diffuse_T1_Env", "Combiners_Mod_AddAlpha_Wgt"),
    ("Diffuse_T1_T1", "Combiners_Mod_AddAlpha_Wgt"),
    ("Diffuse_T1_T2", "Combiners_Opaque_AddAlpha_Wgt"),
    ("Diffuse_T1_Env", "Combiners_Opaque_Mod_Add_Wgt"),
    ("Diffuse_T1_Env_T1", "Combiners_Opaque_Mod2xNA_Alpha_UnshAlpha"),
    ("Diffuse_T1", "Combiners_Mod_Dual_Crossfade"),
    ("Diffuse_EdgeFade_T1", "Combiners_Mod_Depth"),
    ("Diffuse_T1_Env_T2", "Combiners_Opaque_Mod2xNA_Alpha_Alpha"),
    ("Diffuse_EdgeFade_T1_T2", "Combiners_Mod_Mod"),
    ("Diffuse_T1_T2", "Combiners_Mod_Masked_Dual_Crossfade"),
    ("Diffuse_T1_T1", "Combiners_Opaque_Alpha"),
    ("Diffuse_T1_Env_T2", "Combiners_Opaque_Mod2xNA_Alpha_UnshAlpha"),
    ("Diffuse_EdgeFade_Env", "Combiners_Mod_Depth"),
    ("Diffuse_T1_T2_T1", "Guild"),
    ("Diffuse_T1_T2", "Guild_NoBorder"),
    ("Diffuse_T1_T2_T1", "Guild_Opaque"),
    ("Diffuse_T1_T1", "Illum"),
    ("Diffuse_T1_T2_T3", "Combiners_Mod_Mod_Mod_Const"),
    ("Color_T1_T2_T3", "Combiners_Mod_Mod_Mod_Const"),
    ("Diffuse_T1", "Combiners_Opaque"),
    ("Diffuse_EdgeFade_T1_T2", "Combiners_Mod_Mod2x"),
    ("Diffuse_EdgeFade_T1", "Combiners_Mod"),
    ("Diffuse_EdgeFade_T1_T2", "Combiners_Mod_Mod"),
)
EFFECTS = tuple(map(Effect._make, _TABLE))

# What the model cannot express, by a word in either shader's name.
_APPROXIMATIONS = {
    "EdgeFade": "without fading at its edges",
    "Depth": "without fading near other surfaces",
    "Wgt": "with every texture at full weight",
    "UnshAlpha": "with every texture at full weight",
    "Alpha_Add": "with every texture at full weight",
    "Crossfade": "at the start of its fade",
    "Mod_AddAlpha_Alpha": "with an alpha that ignores the shine's brightness",
    "Guild": "without guild colours",
    "Illum": "as a plain texture",
}


def select_later_effect(shader: int, texture_count: int) -> Effect | None:
    """The shaders for a batch of version 265 or later. None for a special value past the known table."""
    if shader & SPECIAL:
        number = shader & ~SPECIAL
        return EFFECTS[number] if number < len(EFFECTS) else None
    first = "Opaque" if shader >> 4 & 7 == OPAQUE else "Mod"
    first_is_env, second_is_env = shader >> 4 & ENV, shader & ENV
    plain = "T2" if shader & SECOND_UV else "T1"
    if texture_count == 1:
        return Effect(f"Diffuse_{'Env' if first_is_env else plain}", f"Combiners_{first}")
    operation = shader & 7
    second = OPERATIONS[operation] if operation in (OPAQUE, ADD, MOD2X, MOD2X_NA, ADD_NA) else "Mod"
    if first == "Opaque" and operation in (ADD, ADD_NA):
        second = "AddAlpha"
    second_source = "Env" if second_is_env else "T1" if first_is_env else plain
    return Effect(f"Diffuse_{'Env' if first_is_env else 'T1'}_{second_source}", f"Combiners_{first}_{second}")


def approximations(effect: Effect) -> list[str]:
    """How drawing this effect differs from the client, in words."""
    return [how for word, how in _APPROXIMATIONS.items() if any(word in name for name in effect)]
