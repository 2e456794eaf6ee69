"""Readers: from bytes, to faithful records, to the neutral model."""
