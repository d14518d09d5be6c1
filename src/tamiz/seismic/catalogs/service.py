"""Requests to an FDSN event service (fdsnws-event 1.2), and what its refusals mean."""

import os
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from urllib.request import getproxies, proxy_bypass

import httpx
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.tables.files import MAX_BYTES

_PAUSES = (1, 3, 9)
_LONGEST_PAUSE = 900
_TRANSIENT = {408, 429, 500, 502, 503, 504}
_CERTIFICATE_SETTINGS = ("SSL_CERT_FILE", "SSL_CERT_DIR")

Progress = Callable[[str], object]
Parameters = Mapping[str, str | float]


class TooMuchError(InputError):
    """A refusal that a request for a shorter time may not meet."""


def spelled(moment: pd.Timestamp) -> str:
    """A UTC time to the second, as the specification writes it."""
    return moment.tz_localize(None).isoformat(timespec="seconds")


@contextmanager
def connected(url: str, timeout: float, progress: Progress) -> Iterator[Service]:
    """The service at a query address, at its own address or just at its host's."""
    if not url.startswith(("http://", "https://")) or "?" in url:
        raise InputError("--url must start with https:// or http:// and hold no query.")
    base = url.rstrip("/").removesuffix("/query")
    if not base.endswith("/event/1"):
        base = base.removesuffix("/event").removesuffix("/fdsnws") + "/fdsnws/event/1"
    try:
        client = httpx.Client(timeout=timeout, follow_redirects=True)
    except OSError as error:
        setting = next(filter(os.environ.get, _CERTIFICATE_SETTINGS), "the certificate store")
        raise InputError(
            f"the certificates that {setting} names cannot be loaded ({error.strerror}). "
            "Correct that setting or remove it."
        ) from None
    except ValueError, ImportError, httpx.InvalidURL:
        # The address is not shown, since it may hold a password.
        settings = " or ".join(f"{scheme.upper()}_PROXY" for scheme in getproxies())
        raise InputError(
            f"the proxy setting {settings} cannot be used. Write it as http://HOST:PORT, or "
            "remove it. A SOCKS proxy needs `pip install socksio`."
        ) from None
    with client:
        yield Service(client, f"{base}/query", timeout, progress)


@dataclass
class Service:
    """A service, and what it has been found to accept."""

    client: httpx.Client
    endpoint: str
    timeout: float
    progress: Progress
    # QuakeML first: the text format need not say which events are quarry blasts.
    format: str = "xml"
    can_sort: bool = True

    def ask(self, selection: Parameters, start: pd.Timestamp, end: pd.Timestamp) -> bytes:
        """The reply for a span of time, which is empty if there are no events."""
        moment = start + pd.Timedelta(seconds=1)
        asked = {**selection, "starttime": spelled(start), "endtime": spelled(end)}
        asked |= {"format": self.format} | ({"orderby": "time-asc"} if self.can_sort else {})
        can_shrink = end > moment
        status, body = self._get(asked, can_shrink)
        if status in (200, 204):
            return body.strip()
        reason = " ".join(body[:2000].decode(errors="replace").split())[:300]
        # The specification has a service repeat the request, which names every parameter.
        complaint = reason.partition("Request:")[0].lower() if status == 400 else ""
        if ("format" in complaint or "xml" in complaint) and self.format == "xml":
            self.format = "text"
        elif "orderby" in complaint and self.can_sort:
            self.can_sort = False
        elif can_shrink and status in (400, 413, 504):
            # Services word "too many" in their own ways. If one second is served, it was that.
            if status != 413:
                self.ask(selection, start, moment)
            raise TooMuchError(f"it answered HTTP {status}")
        elif status == 407:
            raise InputError("the proxy wants a password (HTTP 407). Check the proxy setting.")
        else:
            raise InputError(f"it answered HTTP {status}: {reason!r}. Check --url and the query.")
        return self.ask(selection, start, end)

    def _get(self, parameters: Parameters, can_shrink: bool) -> tuple[int, bytes]:
        """A status and a body. A time-out counts as 504 if the request can be made smaller."""
        for pause in (*_PAUSES, None):
            asked_pause, timed_out = None, False
            remedy = "Check the address and the connection, raise --timeout, or try later."
            try:
                with self.client.stream("GET", self.endpoint, params=parameters) as response:
                    if response.status_code not in _TRANSIENT:
                        return self._whole(response)
                    failure = f"HTTP {response.status_code}"
                    # A gateway gives either when the service takes too long.
                    timed_out = response.status_code in (502, 504)
                    asked_pause = _retry_after(response.headers.get("Retry-After", ""))
            except (httpx.InvalidURL, UnicodeError) as error:
                raise InputError(f"this is not an address ({error}). Check --url.") from None
            except httpx.HTTPError as error:
                _refuse_bad_certificate(error)
                failure = f"{type(error).__name__}: {error}"
                timed_out = isinstance(error, httpx.ReadTimeout)
                remedy = self._proxy_remedy() or remedy
            if timed_out and can_shrink:
                self._wait(asked_pause or 0)
                return 504, b""
            if pause is not None:
                self._wait(pause if asked_pause is None else asked_pause)
        raise InputError(
            f"no answer in {len(_PAUSES) + 1} tries ({failure}). Nothing was saved. {remedy}"
        )

    def _whole(self, response: httpx.Response) -> tuple[int, bytes]:
        # The client's time-out alone would let a trickle go on for ever.
        deadline = time.monotonic() + 10 * self.timeout
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > MAX_BYTES // 4:
                return 400, b"The reply is too large."
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("the reply is too slow")
        return response.status_code, bytes(body)

    def _wait(self, seconds: float) -> None:
        if seconds > _LONGEST_PAUSE:
            raise InputError(
                f"it asks for a pause of {seconds / 60:,.0f} minutes (Retry-After). "
                "Nothing was saved. Try again after that."
            )
        if seconds > max(_PAUSES):
            self.progress(f"Waiting {seconds:.0f} seconds, as the service asks")
        time.sleep(seconds)

    def _proxy_remedy(self) -> str | None:
        address, proxies = httpx.URL(self.endpoint), getproxies()
        scheme = next((each for each in (address.scheme, "all") if each in proxies), None)
        if scheme is None or proxy_bypass(address.host):
            return None
        return (
            f"Requests go through the proxy that {scheme.upper()}_PROXY names. "
            "Check that setting, or remove it."
        )


def _retry_after(header: str) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or as a date."""
    try:
        if header.strip().isdecimal():
            return float(header)
        return max(parsedate_to_datetime(header).timestamp() - time.time(), 0)
    except ValueError:
        return None


def _refuse_bad_certificate(error: BaseException | None) -> None:
    while error is not None:
        if isinstance(error, ssl.SSLCertVerificationError):
            raise InputError(
                f"its certificate is not trusted ({error.verify_message}). If your network "
                "inspects traffic, set SSL_CERT_FILE to its certificate. If that is set, check it."
            ) from None
        error = error.__cause__ or error.__context__
