"""Downloads from one host, one request at a time, as its robots.txt allows."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx
from httpx import URL
from protego import Protego

from botmux.content.importing.site.addresses import Site, resolve
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.version import VERSION

AGENT = "botmux"
MAX_PAGE_BYTES = 10 * 2**20
MAX_FILE_BYTES = 100 * 2**20
MAX_TOTAL_BYTES = 2 * 2**30
MAX_REDIRECTS = 10
REQUEST_SECONDS = 120.0
_TRIES, _LONGEST_RETRY_SECONDS = 3, 60
# Parts of the content types under which servers send pages, PDFs and sitemaps.
_READABLE = ("html", "pdf", "/xml", "gzip", "octet-stream", "text/plain", "download")


class FetchError(BotmuxError):
    """One URL could not be fetched. `gone` means that the failure is permanent, so an earlier copy can be removed."""

    def __init__(self, problem: str, detail: object = "", gone: bool = False, status: int = 0) -> None:
        self.problem, self.detail = problem, f" ({detail})" if detail else ""
        self.gone, self.status = gone, status
        super().__init__(self.problem + self.detail)


class LimitError(BotmuxError):
    """A limit on the whole run was reached."""


@dataclass(frozen=True)
class Download:
    # After redirects.
    url: URL
    content_type: str
    body: bytes = field(repr=False)


class Fetcher:
    def __init__(self, site: Site, runner: asyncio.Runner, client: httpx.AsyncClient) -> None:
        self._site, self._runner, self._client = site, runner, client
        self._deadline = time.monotonic() + 60 * site.minutes
        self._last_request = self._bytes = 0.0
        self.robots = Protego.parse("")

    def read_robots(self) -> None:
        """As RFC 9309 has it, a missing file allows everything, and one that cannot be read allows nothing."""
        url = self._site.start.join("/robots.txt")
        try:
            self.robots = Protego.parse(self.get(url).body.decode("utf-8-sig", "replace"))
        except FetchError as error:
            if error.status == 429 or not 400 <= error.status < 500:
                raise BotmuxError(tr("{url} must be read first, but {error}.", url=url, error=error)) from None

    def get(self, url: URL) -> Download:
        for _ in range(MAX_REDIRECTS + 1):
            if url.netloc != self._site.start.netloc:
                raise FetchError(tr("it leads to another host"), url)
            if self._site.excludes(url) and url.path != "/robots.txt":
                raise FetchError(tr("it is excluded"), gone=True)
            if not self.robots.can_fetch(str(url), AGENT):
                raise FetchError(tr("robots.txt forbids it"), gone=True)
            response, body = self._with_retries(url)
            if response.is_success:
                return Download(url, response.headers.get("content-type", ""), body)
            status = response.status_code
            if not (response.has_redirect_location and (target := resolve(url, response.headers["location"]))):
                raise FetchError(
                    tr("the server answered {status}", status=status), gone=status in (404, 410), status=status
                )
            url = target
        raise FetchError(tr("it redirects more than {limit} times", limit=MAX_REDIRECTS))

    def _with_retries(self, url: URL) -> tuple[httpx.Response, bytes]:
        """Keeps the crawl delay, and tries again when the server says that it is busy."""
        pause = delay = self.robots.crawl_delay(AGENT) or 0.0
        for _ in range(_TRIES):
            due = max(self._last_request + pause, time.monotonic())
            if due > self._deadline:
                raise LimitError(
                    tr("the limit of {minutes:g} minutes. --minutes raises it", minutes=self._site.minutes)
                )
            time.sleep(max(0, due - time.monotonic()))
            try:
                response, body = self._runner.run(asyncio.wait_for(self._request(url), REQUEST_SECONDS))
            except TimeoutError:
                raise FetchError(
                    tr("it took more than {request_seconds:g} seconds", request_seconds=REQUEST_SECONDS)
                ) from None
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise FetchError(tr("the request failed"), str(error) or type(error).__name__) from None
            finally:
                self._last_request = time.monotonic()
            if response.status_code not in (429, 503):
                break
            asked = response.headers.get("retry-after", "")
            pause = max(delay, min(float(asked) if asked.isdecimal() else 5, _LONGEST_RETRY_SECONDS))
        return response, body

    async def _request(self, url: URL) -> tuple[httpx.Response, bytes]:
        async with self._client.stream("GET", url) as response:
            kind, body = response.headers.get("content-type", "").lower(), bytearray()
            if not response.is_success:
                return response, b""
            if kind and not any(part in kind for part in _READABLE):
                raise FetchError(tr("it is not a page or a PDF"), gone=True)
            limit = MAX_PAGE_BYTES if "html" in kind else MAX_FILE_BYTES
            async for chunk in response.aiter_bytes():
                body += chunk
                self._bytes += len(chunk)
                if self._bytes > MAX_TOTAL_BYTES:
                    raise LimitError(tr("the limit of {limit} GB", limit=MAX_TOTAL_BYTES >> 30))
                if len(body) > limit:
                    raise FetchError(tr("it is over the limit of {limit} MB", limit=limit >> 20))
            return response, bytes(body)


@contextmanager
def fetcher_for(site: Site) -> Iterator[Fetcher]:
    """The client is asynchronous only because that lets a whole request, however slowly it trickles, be timed out."""
    client = httpx.AsyncClient(headers={"User-Agent": f"{AGENT}/{VERSION}"}, timeout=None)
    with asyncio.Runner() as runner:
        try:
            fetcher = Fetcher(site, runner, client)
            fetcher.read_robots()
            yield fetcher
        finally:
            runner.run(client.aclose())
