"""The .x reader's loops over bytes, faces and vertices."""
