"""The infrastructure of a running service: releases, stores, the gRPC and HTTP host, telemetry and the wiring."""
