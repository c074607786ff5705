"""Says why a store's server could not be reached, in words that hold no part of its URL."""

import os
import socket
import ssl

from botmux.messages import tr


def cause_of(error: BaseException) -> str:
    """Drivers wrap the network's error, and their own messages may quote a password that was taken for a host."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return tr("its TLS certificate is not trusted ({verify_message})", verify_message=error.verify_message)
    if isinstance(error, ssl.SSLError):
        return tr("TLS failed ({reason})", reason=error.reason)
    if isinstance(error, socket.gaierror):
        return tr("its host name is unknown")
    if isinstance(error, TimeoutError):
        return tr("it did not answer in time")
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno)
    inner = error.__cause__ or error.__context__
    return cause_of(inner) if isinstance(inner, OSError) else type(error).__name__
