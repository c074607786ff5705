"""Answers each kind of question, and words the reply."""
