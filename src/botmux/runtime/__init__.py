"""What a running service stands on: releases, stores, the gRPC and HTTP host, telemetry and the wiring."""
