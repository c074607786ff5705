"""Answers quoted from documents."""
