"""The conversation that fills a task's slots, and repairs itself."""
