"""Answers from a knowledge graph."""
