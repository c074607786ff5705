"""The APIs that need the admin key."""
