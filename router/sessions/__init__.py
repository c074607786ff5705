"""Conversation state, and the stores that keep it."""
