"""Reading tasks.yaml and training from it. The engine never imports this."""
