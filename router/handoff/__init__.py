"""Passing a conversation to a person."""
