"""The stored graph: facts, entity names, quantities and embeddings."""
