"""Trainers of the shipped weights, and tools for development."""
