"""A bot folder's content: its files and settings, live edits, exports and imports."""
