"""Searches the entries of the FAQ or of chit-chat, live edits included."""
