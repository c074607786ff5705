"""Entity linking: finds the graph's entities in a message."""
