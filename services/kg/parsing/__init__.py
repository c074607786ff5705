"""Parses what a message asks of the graph."""
