"""Live edits of the FAQ and of chit-chat, and the entries as they are served."""
