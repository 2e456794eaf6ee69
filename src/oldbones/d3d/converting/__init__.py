"""Conversions between Direct3D 9 and 8, each with its account and its check."""
