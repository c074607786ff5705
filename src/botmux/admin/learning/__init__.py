"""What traffic teaches: the topics that the assistant fails on, and the edits that feedback speaks for."""
