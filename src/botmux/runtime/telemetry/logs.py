"""A service's own log, as text or as JSON lines."""

import json
import logging
import traceback
from datetime import UTC, datetime

from botmux.runtime.telemetry.traces import trace_id


def _fault(record: logging.LogRecord) -> str:
    """Where it happened and its type. An exception's message may quote a user or a secret, so it is left out."""
    if not record.exc_info or not (error := record.exc_info[1]):
        return ""
    return "".join(traceback.format_tb(error.__traceback__)) + type(error).__qualname__


class _Formatter(logging.Formatter):
    def __init__(self, service: str, as_json: bool) -> None:
        super().__init__()
        self._service, self._as_json = service, as_json

    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            # Only the first line, since asyncio appends the failed task with its exception's message.
            "message": record.getMessage().partition("\n")[0],
            "trace_id": trace_id(),
            "fault": _fault(record),
        }
        if self._as_json:
            return json.dumps({name: value for name, value in fields.items() if value}, ensure_ascii=False)
        return "{time} {level} {service}: {message}\n{fault}".format_map(fields).rstrip()


def log_to_stderr(service: str, as_json: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(service, as_json))
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("botmux").setLevel(logging.INFO)
    logging.captureWarnings(True)
