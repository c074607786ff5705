"""Projects of Rasa 2 and 3."""
