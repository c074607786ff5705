"""Turns the content of other products into a bot folder."""
