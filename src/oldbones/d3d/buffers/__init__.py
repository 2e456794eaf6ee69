"""Vertex buffers: what each element becomes, where it goes, and the rewriting of the bytes."""
