"""The router: classifies a message, asks the bots, decides and keeps the session."""
