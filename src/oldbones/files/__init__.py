"""Sources of named bytes, and the rules for finding the files that a model names."""
