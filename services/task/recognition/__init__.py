"""Recognises which task a message asks for."""
