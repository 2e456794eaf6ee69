"""Palette splitting: cutting a skinned mesh into draws whose bones fit a device."""
