"""Reads and writes the files of a bot folder."""
