"""The handlers of the services that need the admin key."""
