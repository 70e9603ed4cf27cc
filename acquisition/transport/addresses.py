"""Which addresses may be reached, and connections that go nowhere else."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from itertools import zip_longest

import httpcore

from acquisition.transport.failures import RequestFailed, not_resolved
from config.clock import Clock
from config.phrases import say
from config.settings.web import AcquisitionSettings

IpAddress = IPv4Address | IPv6Address
Resolver = Callable[[str], Awaitable[Sequence[str]]]

LOOKUP_KEPT_SECONDS = 60
NEXT_ADDRESS_SECONDS = 4  # how long one silent address may hold up the others

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# What `is_global` lets through, in some or all versions of Python.
_NOT_PUBLIC = tuple(
    ip_network(network)
    for network in (
        "192.0.0.0/24",  # protocol assignments
        "192.88.99.0/24",  # 6to4 relays
        "168.63.129.16/32",  # Azure's host agent
        "2002::/16",  # 6to4, which can wrap any IPv4 address
        "3fff::/20",  # documentation
    )
)


def is_public(address: IpAddress) -> bool:
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in n for n in _NOT_PUBLIC)


def is_listed(host: str, settings: AcquisitionSettings) -> bool:
    """By its name. Whether it is in a listed network takes a lookup."""
    return any(
        host.endswith(entry[1:]) if entry.startswith("*.") else host == entry
        for entry in settings.private_hosts
    )


async def system_resolver(host: str) -> Sequence[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


@dataclass(frozen=True)
class Checked:
    addresses: tuple[IpAddress, ...]
    private: bool
    expires: float


class AddressGuard:
    def __init__(self, settings: AcquisitionSettings, clock: Clock, resolver: Resolver) -> None:
        self._settings = settings
        self._clock = clock
        self._resolver = resolver
        self._checked: dict[str, Checked] = {}
        self._networks = []
        for entry in settings.private_hosts:
            with suppress(ValueError):  # the other entries are names
                self._networks.append(ip_network(entry))

    async def check(self, host: str) -> Checked:
        """Every address of the host, unless a single one of them is forbidden."""
        now = self._clock.monotonic()
        if (known := self._checked.get(host)) and known.expires > now:
            return known
        addresses = await self._resolve(host)
        listed = is_listed(host, self._settings)
        private = [address for address in addresses if not is_public(address)]
        for address in private:
            if not listed and not any(address in network for network in self._networks):
                raise RequestFailed(say("fetch.private_address", host=host), code="private_address")
        self._checked = {name: known for name, known in self._checked.items() if known.expires > now}
        self._checked[host] = Checked(addresses, listed or bool(private), now + LOOKUP_KEPT_SECONDS)
        return self._checked[host]

    async def _resolve(self, host: str) -> tuple[IpAddress, ...]:
        with suppress(ValueError):
            return (_unmapped(host),)
        try:
            async with asyncio.timeout(self._settings.request_seconds):
                found = await self._resolver(host)
        except OSError:  # a time-out is one too
            found = []
        if not found:
            raise not_resolved(host)
        return _families_in_turn(list(dict.fromkeys(map(_unmapped, found))))


class PinnedBackend(httpcore.AsyncNetworkBackend):
    """Connects to a checked address and never to a name, which could resolve elsewhere by then.

    TLS starts above this layer, so the certificate is still verified against the name.
    """

    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard
        self._network = httpcore.AnyIOBackend()

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        *others, last = (await self._guard.check(host)).addresses
        for address in others:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return await self._network.connect_tcp(str(address), port, NEXT_ADDRESS_SECONDS)
        return await self._network.connect_tcp(str(last), port, timeout)


def _unmapped(text: str) -> IpAddress:
    address = ip_address(text)
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def _families_in_turn(addresses: list[IpAddress]) -> tuple[IpAddress, ...]:
    """Where IPv6 is broken, the second try should be IPv4."""
    first = [address for address in addresses if address.version == addresses[0].version]
    second = [address for address in addresses if address not in first]
    return tuple(address for pair in zip_longest(first, second) for address in pair if address is not None)
