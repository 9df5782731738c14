"""The way to an endpoint: the user's proxy, and the certificates that their system trusts."""

import contextlib
import fnmatch
import functools
import ipaddress
import urllib.request
from urllib.parse import urlsplit

import httpx2

from lsp_server.base.errors import TareError
from lsp_server.providers.endpoint import Endpoint

_tls_context = functools.cache(httpx2.create_ssl_context)  # it reads the system's certificates


def http_client(endpoint: Endpoint, timeout: httpx2.Timeout) -> httpx2.AsyncClient:
    """Reads files and the system's settings, so call it in a thread."""
    try:
        tls = _tls_context()
    except OSError as error:
        raise TareError(f"The trusted certificates cannot be read ({error.strerror}). Check SSL_CERT_FILE.") from None
    try:
        url = proxy_url(endpoint)
        proxy = httpx2.Proxy(url, ssl_context=tls if url.startswith("https:") else None) if url else None
        return httpx2.AsyncClient(timeout=timeout, verify=tls, proxy=proxy, trust_env=False)
    except (ValueError, httpx2.InvalidURL):  # their messages may hold the proxy's password
        raise TareError(
            "The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY must be an http://, https:// or socks5:// URL."
        ) from None


def proxy_url(endpoint: Endpoint) -> str | None:
    """Chosen here because httpx2 fails on `socks://`, and on common entries of NO_PROXY."""
    if endpoint.is_on_this_machine:  # a proxy cannot reach it, and must not see its key
        return None
    proxies = urllib.request.getproxies()
    url = proxies.get(urlsplit(endpoint.url).scheme) or proxies.get("all")
    if not url or urllib.request.proxy_bypass(endpoint.host):
        return None
    if any(_covers(entry, endpoint.hostname) for entry in proxies.get("no", "").replace(",", " ").split()):
        return None
    return url.replace("socks://", "socks5://", 1) if "://" in url else f"http://{url}"


def _covers(entry: str, hostname: str) -> bool:
    """The entries that urllib does not know: ranges of addresses, and wildcards."""
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(hostname) in ipaddress.ip_network(entry.strip("[]"), strict=False)
    return "*" in entry and fnmatch.fnmatchcase(hostname, entry.lower())
