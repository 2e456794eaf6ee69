"""The sample creature, and the writers of M2 and BLP files that make it."""
