"""This machine's proxy and certificate settings. An SDK loads them even for a client that sends nothing."""

import os
import ssl
import urllib.request
from collections.abc import Iterator
from ipaddress import ip_address
from pathlib import Path

from fivesteps.providers.clients import LOOPBACK


def unusable_settings() -> dict[str, str]:
    """Each variable that would stop a client from being made, with the cause and the fix.

    No value is quoted, since a proxy's address may hold a password.
    """
    return dict([*_unusable_proxies(), *_unusable_files()])


def safe_settings() -> dict[str, str | None]:
    """Changes that hide what is unusable, and keep loopback off the proxy. The rest stays, for pip."""
    changes: dict[str, str | None] = {}
    proxies, exempt = _proxies(), _exempt_hosts()
    if (proxies or exempt) and "*" not in exempt:
        # Setting any one variable switches off the system's own settings, so those are spelled out.
        changes |= {f"{scheme}_proxy": url for scheme, url in proxies.items()}
        changes["no_proxy"] = ",".join([*LOOPBACK[:2], *filter(_is_readable_host, exempt)])
    for name in unusable_settings():
        changes[name.lower()] = changes[name] = None
        changes |= {spelling: None for spelling in os.environ if spelling.upper() == name}
    return changes


def is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified  # servers print 0.0.0.0 as their address


def _proxies() -> dict[str, str]:
    """From the environment or, on Windows and macOS, from the system's settings."""
    if "*" in _exempt_hosts():
        return {}
    found = urllib.request.getproxies()
    return {scheme: url for scheme, url in found.items() if scheme in ("http", "https", "all")}


def _exempt_hosts() -> list[str]:
    return urllib.request.getproxies().get("no", "").replace(",", " ").split()


def _unusable_proxies() -> Iterator[tuple[str, str]]:
    for scheme, url in _proxies().items():
        import httpx2

        name = f"{scheme.upper()}_PROXY"
        if "://" not in url:
            url = f"http://{url}"
        try:
            httpx2.HTTPTransport(proxy=url, verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)).close()
        except ImportError:
            yield name, f"{name} is a SOCKS proxy, which the SDKs need a package for: pip install socksio."
        except (ValueError, httpx2.InvalidURL):
            forms = "http://HOST:PORT or socks5://HOST:PORT"
            yield name, f"{name} is not an address that the SDKs can use. Write it as {forms}, or unset it."


def _unusable_files() -> Iterator[tuple[str, str]]:
    if bundle := os.environ.get("SSL_CERT_FILE"):
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(bundle)
        except OSError:
            fix = "Point it at a PEM file, or unset it."
            yield "SSL_CERT_FILE", f"SSL_CERT_FILE names no readable file of certificates. {fix}"
    folders = os.environ.get("SSL_CERT_DIR")
    if folders and not any(Path(folder).is_dir() for folder in folders.split(os.pathsep)):
        yield "SSL_CERT_DIR", "SSL_CERT_DIR names no folder. Point it at one with certificates, or unset it."
    if log := os.environ.get("SSLKEYLOGFILE"):
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).keylog_filename = log
        except OSError:
            yield "SSLKEYLOGFILE", "SSLKEYLOGFILE names a file that can't be written. Unset it."


def _is_readable_host(entry: str) -> bool:
    """Some SDKs stop at an entry of NO_PROXY that they can't parse, such as [::1] or fe80::/10."""
    import httpx2

    if entry == "::1" or "://" in entry:  # forms that the SDKs know
        return True
    try:
        httpx2.URL(f"all://*{entry}")
    except httpx2.InvalidURL:
        return False
    return True
