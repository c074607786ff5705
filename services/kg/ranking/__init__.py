"""Ranks the entities and relation paths that a message may mean."""
