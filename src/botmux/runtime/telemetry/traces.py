"""OpenTelemetry spans. Unless an endpoint is set, the library is not even imported."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING

from botmux.version import VERSION

if TYPE_CHECKING:
    from opentelemetry.trace import Tracer

_tracer: "Tracer | None" = None
_NO_SPAN = nullcontext()


@contextmanager
def exporting_traces(service: str) -> Iterator[None]:
    """Follows the standard OTEL_ variables, and exports with OTLP over gRPC."""
    global _tracer
    if not (os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")):
        yield
        return
    from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    name = os.environ.get("OTEL_SERVICE_NAME") or f"botmux-{service}"
    provider = TracerProvider(resource=Resource.create({"service.name": name, "service.version": VERSION}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(timeout=3)))
    _tracer = provider.get_tracer("botmux")
    try:
        yield
    finally:
        _tracer = None
        provider.shutdown()


def is_tracing() -> bool:
    return _tracer is not None


def span(name: str, incoming: Mapping[str, str] | None = None) -> AbstractContextManager[None]:
    """A server's span, which continues the trace of the `incoming` headers; without them, a client's."""
    return _NO_SPAN if _tracer is None else _span(_tracer, name, incoming)


@contextmanager
def _span(tracer: "Tracer", name: str, incoming: Mapping[str, str] | None) -> Iterator[None]:
    from opentelemetry import propagate
    from opentelemetry.trace import SpanKind, StatusCode

    parent, kind = (None, SpanKind.CLIENT) if incoming is None else (propagate.extract(incoming), SpanKind.SERVER)
    # An exception's message may quote the user, so only its type is recorded.
    with tracer.start_as_current_span(name, parent, kind, record_exception=False, set_status_on_exception=False) as own:
        try:
            yield
        except Exception as error:
            own.set_status(StatusCode.ERROR, type(error).__name__)
            raise


def annotate(**attributes: str) -> None:
    if _tracer:
        from opentelemetry.trace import get_current_span

        get_current_span().set_attributes({f"botmux.{name}": value for name, value in attributes.items()})


def outgoing_headers() -> tuple[tuple[str, str], ...]:
    if _tracer is None:
        return ()
    from opentelemetry import propagate

    headers: dict[str, str] = {}
    propagate.inject(headers)
    return tuple(headers.items())


def trace_id() -> str:
    if _tracer is None:
        return ""
    from opentelemetry.trace import format_trace_id, get_current_span

    context = get_current_span().get_span_context()
    return format_trace_id(context.trace_id) if context.is_valid else ""
