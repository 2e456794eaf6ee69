"""Rendering or converting many models into a folder: on all cores, past bad files, and resumably."""
