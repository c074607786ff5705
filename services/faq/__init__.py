"""Answers from a sheet of questions and answers."""
