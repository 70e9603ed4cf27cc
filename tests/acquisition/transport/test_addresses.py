"""The guard only judges here: nothing in this file opens a connection."""

import asyncio
from ipaddress import ip_address

import pytest

from acquisition.transport.addresses import AddressGuard, is_public
from acquisition.transport.failures import RequestFailed
from config.settings.web import AcquisitionSettings

PUBLIC = "93.184.215.14"


def guard(clock, addresses, **settings):
    async def resolver(host):
        return addresses

    return AddressGuard(AcquisitionSettings(**settings), clock, resolver)


def test_only_addresses_of_the_open_internet_are_public():
    public = f"{PUBLIC} 172.32.0.1 2606:2800:21f:cb07::1 64:ff9b::5db8:d70e"
    others = """0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 169.254.0.1 172.16.0.1 192.0.0.8 192.0.2.1
        192.88.99.1 192.168.0.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::a00:1 ::ffff:a00:1
        ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1 2001::1 2001:db8::1 2002:a00:1:: 3fff::1 fc00::1 fe80::1
        fec0::1 ff0e::1"""

    assert [each for each in f"{public} {others}".split() if is_public(ip_address(each))] == public.split()


@pytest.mark.parametrize("forbidden", ["127.0.0.1", "::ffff:127.0.0.1", "::1"])
async def test_one_forbidden_address_refuses_the_whole_name(clock, forbidden):
    with pytest.raises(RequestFailed) as refusal:
        await guard(clock, [PUBLIC, forbidden], private_hosts="10.0.0.0/8").check("mixed.test")

    assert refusal.value.code == "private_address"


async def test_a_listed_name_covers_its_subdomains_only_with_a_star(clock):
    listed = guard(clock, ["127.0.0.1"], private_hosts="wiki.test, *.corp.test")

    assert (await listed.check("wiki.test")).private
    assert (await listed.check("a.b.corp.test")).private
    for host in ("a.wiki.test", "notcorp.test", "corp.test.example"):
        with pytest.raises(RequestFailed):
            await listed.check(host)


async def test_a_listed_name_is_private_even_at_a_public_address(clock):
    listed = guard(clock, [PUBLIC], private_hosts="wiki.test")

    assert [(await listed.check(host)).private for host in ("wiki.test", "open.test")] == [True, False]


async def test_the_two_families_take_turns(clock):
    checked = await guard(clock, ["fd00::1", "fd00::2", "127.0.0.1"], private_hosts="a.test").check("a.test")

    assert list(map(str, checked.addresses)) == ["fd00::1", "127.0.0.1", "fd00::2"]


async def test_a_lookup_that_hangs_is_given_up(clock):
    async def silent(host):
        await asyncio.Event().wait()

    with pytest.raises(RequestFailed) as failure:
        await AddressGuard(AcquisitionSettings(request_seconds=0.01), clock, silent).check("a.test")

    assert failure.value.code == "dns_failure"
