"""Extracts the answer from a passage."""
