"""The staff's accounts, their signing in, and the record of what they did."""
