"""The handlers of the services that are for staff."""
