"""Ranks entries by how well their questions match a message."""
