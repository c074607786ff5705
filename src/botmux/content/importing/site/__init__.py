"""Copies a help centre from the web into docs/."""
