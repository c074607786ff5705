"""Side effects: each is recorded with its idempotency key before it is carried out."""
