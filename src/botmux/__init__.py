"""Customer-service assistants in Chinese and English. Programs call one through botmux.client."""
