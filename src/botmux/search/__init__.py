"""Retrieval, matching and the ONNX models, shared by the router and the bots."""
