"""Conversations that collect slots and get something done."""
