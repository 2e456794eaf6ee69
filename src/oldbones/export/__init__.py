"""Writing pictures and models in other formats."""
