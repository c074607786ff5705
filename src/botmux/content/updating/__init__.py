"""Writes entries back into the sheets that they came from."""
