"""What only the build needs. Serving never imports this."""
