"""Deciding which entry a message means, and how sure that is."""
