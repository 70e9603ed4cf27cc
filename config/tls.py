"""The authorities that every client of ours trusts."""

import ssl
from functools import cache

import certifi


def trusting_context() -> ssl.SSLContext:
    """Mozilla's authorities, and the system's or those that `SSL_CERT_FILE` names.

    Loading them holds the event loop and takes memory, so all clients share one context.
    """
    return _context_for(ssl.get_default_verify_paths())


@cache
def _context_for(_system_store: ssl.DefaultVerifyPaths) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(certifi.where())
    context.load_default_certs()
    return context
