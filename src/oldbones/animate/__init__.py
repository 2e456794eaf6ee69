"""Moving a model: sample its tracks, walk its hierarchy, blend its vertices."""
