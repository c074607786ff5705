"""The ways in for customers: the chat widget, and other products' protocols."""
