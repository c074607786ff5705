"""Training and exporting models. Serving never imports this."""
