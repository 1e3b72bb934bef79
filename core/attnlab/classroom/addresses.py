"""Where a class can reach this machine."""

import ipaddress
import socket

import psutil

_VIRTUAL = ("docker", "br-", "veth", "vethernet", "virbr", "vmnet", "vmware", "virtualbox", "utun", "tun", "tailscale")


def local_addresses() -> list[str]:
    """This machine's IPv4 addresses, with virtual and link-local ones last. Sends no packets."""
    stats, found = psutil.net_if_stats(), []
    for name, addresses in psutil.net_if_addrs().items():
        for each in (ipaddress.ip_address(each.address) for each in addresses if each.family == socket.AF_INET):
            if name in stats and stats[name].isup and not each.is_loopback:
                found.append((name.lower().startswith(_VIRTUAL) or each.is_link_local, str(each)))
    return [address for _unlikely, address in sorted(found, key=lambda each: each[0])]
