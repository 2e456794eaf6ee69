"""Vertex shader model 1: its records, their text and bytecode, its rules, and an interpreter."""
