"""Sums the log up into conversations and tallies, so that no page has to read its turns."""
