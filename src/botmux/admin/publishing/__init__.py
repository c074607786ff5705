"""Uploads to a bot folder: what they would change, and building them without risk to what is there."""
