"""The SQL database that replicas share, embedded or in PostgreSQL."""
