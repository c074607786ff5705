"""Figures from the conversation log."""
