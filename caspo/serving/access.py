"""Who may ask: whoever has the key or, on a server without one, a program on this machine."""

import secrets
import socket
from collections.abc import Mapping
from ipaddress import ip_address
from urllib.parse import urlsplit

from caspo.core.errors import CaspoError
from caspo.serving.errors import ApiError
from caspo.serving.settings import KEY_VARIABLE


def listen(host: str, port: int, key: str) -> socket.socket:
    """Nothing is bound until the address is known to be allowed."""
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))  # IPv4, if it has both
        if not key and not ip_address(address[0]).is_loopback:
            raise CaspoError(f"Other machines can reach {host}, so the server needs a key. Set {KEY_VARIABLE}.")
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise CaspoError(f"Cannot listen on {host}, port {port} ({error}). Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio leaves this to a socket that it is given
    return listener


def _names_this_machine(host_header: str) -> bool:
    try:
        name = urlsplit(f"//{host_header}").hostname or ""
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False


def check_access(headers: Mapping[str, str], key: str) -> None:
    """A web page can reach loopback too. It then sends its Origin or, if its DNS name was rebound, a foreign Host."""
    if key:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secrets.compare_digest(given.strip().encode(), key.encode()):
            raise ApiError("Send the server's key as `Authorization: Bearer KEY`.", code="invalid_api_key", status=401)
    elif "origin" in headers or not _names_this_machine(headers.get("host", "")):
        raise ApiError(
            "A server without a key takes no request that has an Origin, or a Host other than localhost or a loopback "
            f"address. Start it with {KEY_VARIABLE} set.",
            code="forbidden",
            status=403,
        )
