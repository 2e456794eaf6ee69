"""Fuzzing of every parser, through to drawing and export. `campaign.py` says how to run it."""
