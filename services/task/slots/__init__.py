"""Slot types: finding values in text, and checking them."""
