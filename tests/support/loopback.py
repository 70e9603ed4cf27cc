"""For audit hooks that keep a process on loopback. It needs only the standard library."""

import ipaddress

LOOKUPS = frozenset({"socket.getaddrinfo", "socket.gethostbyname"})
WATCHED = LOOKUPS | {"socket.connect", "socket.sendto"}


def foreign_host(event, arguments):
    """The other host that this audit event is about to look up or reach, if there is one."""
    if event in LOOKUPS:
        host = arguments[0]
    elif event in WATCHED and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return None
    host = host.decode() if isinstance(host, bytes) else host
    if host in (None, "", "localhost"):
        return None
    try:
        return None if ipaddress.ip_address(host).is_loopback else host
    except ValueError:
        return host
