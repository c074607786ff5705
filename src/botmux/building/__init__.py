"""What a service's builder is given. Serving never imports this."""
