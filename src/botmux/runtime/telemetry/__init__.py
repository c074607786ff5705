"""Metrics, traces and logs. None of them holds a secret or what a user said."""
