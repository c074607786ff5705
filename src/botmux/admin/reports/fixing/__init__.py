"""Fixes a logged turn by live edits, and keeps it as a test case."""
