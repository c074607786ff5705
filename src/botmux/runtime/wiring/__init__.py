"""Wires the router and the services together: building a release, and running one."""
