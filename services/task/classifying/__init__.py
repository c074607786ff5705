"""Telling the tasks apart by how a message is worded around its values, without the encoder."""
