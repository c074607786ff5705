"""Finds a site's pages through its sitemaps and its links, and gives each once."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from httpx import URL

from botmux.content.importing.report import Report
from botmux.content.importing.site.addresses import Site, folder_of, is_pdf, is_under, resolve
from botmux.content.importing.site.fetching import Fetcher, FetchError, LimitError
from botmux.content.importing.site.parsing import Sitemap, WebDocument, parse
from botmux.errors import BotmuxError
from botmux.messages import tr

# A site may have endless addresses for the same few pages, so requests are limited as well as pages.
ADDRESSES_PER_PAGE, SPARE_ADDRESSES = 5, 200
_MEDIA = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|ico|css|js|mp[34]|mov|webm|woff2?)$", re.IGNORECASE)


class Crawler:
    """An address is known by its path and query, so that http and https give one page."""

    def __init__(self, site: Site, fetcher: Fetcher, report: Report) -> None:
        self._site, self._fetcher, self._report = site, fetcher, report
        self._folder, self._follows_links = site.under or "/", True
        self._queue: deque[URL] = deque()
        self._queued: set[bytes] = set()
        self._visited: set[bytes] = set()
        self._identities: set[object] = set()
        self._pages = 0
        # The addresses that have no page of their own: they are gone, redirect, or repeat another.
        self.withdrawn: list[URL] = []

    @property
    def waiting(self) -> int:
        return len(self._queue)

    def documents(self, earlier: Sequence[URL]) -> Iterator[WebDocument]:
        """`earlier` are the addresses that the last run saved. They are checked even if nothing links to them now."""
        try:
            yield from self._from_start()
            for url in earlier:
                if self._site.under and not self._belongs(url) and url.raw_path not in self._visited:
                    self.withdrawn.append(url)
                else:
                    yield from self._drain(url)
        except LimitError as error:
            self._report.to_do(
                tr("The import is not complete. It stopped at {error}.", error=error),
                tr("{waiting:,} or more left", waiting=self.waiting),
            )

    def _from_start(self) -> Iterator[WebDocument]:
        try:
            first = self._fetch(self._site.start)
        except FetchError as error:
            raise BotmuxError(tr("{start} cannot be imported: {error}.", start=self._site.start, error=error)) from None
        if not isinstance(first, WebDocument) or first.suffix == ".pdf":
            self._follows_links = False
            yield from self._take(first)
            yield from self._drain()
            return
        self._folder = self._site.under or folder_of(first.url, first.links)
        yield from self._take(first)
        yield from self._drain()
        # A sitemap also has the pages that only a script or a search box leads to.
        named = [url for link in self._fetcher.robots.sitemaps if (url := resolve(first.url, link))]
        for url in named or [first.url.join("/sitemap.xml")]:
            if isinstance(sitemap := self._try(url, expected=bool(named)), Sitemap):
                yield from self._take(sitemap)
                yield from self._drain()

    def _drain(self, *urls: URL) -> Iterator[WebDocument]:
        self._queue += urls
        while self._queue:
            yield from self._take(self._try(self._queue.popleft()))

    def _fetch(self, url: URL) -> Sitemap | WebDocument | None:
        """None if it has been seen, under this address or the one that it redirects to."""
        if url.raw_path in self._visited:
            return None
        if len(self._visited) >= ADDRESSES_PER_PAGE * self._site.max_pages + SPARE_ADDRESSES:
            raise LimitError(
                tr(
                    "{count:,} {count:address|addresses}, most with no new page. --max-pages raises this",
                    count=len(self._visited),
                )
            )
        self._visited.add(url.raw_path)
        download = self._fetcher.get(url)
        if download.url.raw_path != url.raw_path:
            self.withdrawn.append(url)
            if download.url.raw_path in self._visited:
                return None
            self._visited.add(download.url.raw_path)
        return parse(download)

    def _try(self, url: URL, expected: bool = True) -> Sitemap | WebDocument | None:
        try:
            return self._fetch(url)
        except FetchError as error:
            self.withdrawn += [url] * error.gone
            if expected:
                self._report.lost(tr("Left out, as {problem}.", problem=error.problem), f"{url}{error.detail}")
            return None

    def _take(self, found: Sitemap | WebDocument | None) -> Iterator[WebDocument]:
        if isinstance(found, Sitemap):
            # First in line, so that a large index is read no further than the page limit needs.
            self._queue.extendleft(reversed(self._new(found.links, anywhere=found.is_index, listed=True)))
        elif found:
            # The page at the canonical URL is tried first, so that it is the copy that is saved.
            canonical = found.canonical if found.canonical and self._belongs(found.canonical) else found.url
            for document in (self._try(canonical, expected=False), found):
                if isinstance(document, WebDocument):
                    self._queue += self._new(link for link in document.links if self._follows_links or is_pdf(link))
                    yield from self._once(document)

    def _belongs(self, url: URL) -> bool:
        return url.netloc == self._site.start.netloc and (is_pdf(url) or is_under(url, self._folder))

    def _new(self, links: Iterable[URL], anywhere: bool = False, listed: bool = False) -> list[URL]:
        new = []
        for url in links:
            if url.netloc != self._site.start.netloc:
                if listed or is_pdf(url):
                    self._report.lost(tr("PDFs and entries of sitemaps that are on another host."), url)
            elif url.raw_path not in self._queued and not _MEDIA.search(url.path):
                self._queued.add(url.raw_path)
                if anywhere or self._belongs(url):
                    new.append(url)
                elif not listed:
                    self._report.lost(
                        tr("Linked pages outside {folder}. --under names another folder.", folder=self._folder), url
                    )
        return new

    def _once(self, document: WebDocument) -> Iterator[WebDocument]:
        # Some sites give every page the same canonical address, so the titles must agree as well.
        identities = {document.digest, ((document.canonical or document.url).raw_path, document.title)}
        if not document.digest:
            self._report.lost(tr("Pages with no text. Scripts are not run."), document.url)
        elif identities & self._identities:
            self._report.lost(tr("Copies of another page."), document.url)
            self.withdrawn.append(document.url)
        elif self._pages == self._site.max_pages:
            self._queue.append(document.url)
            raise LimitError(tr("the limit of {pages:,} {pages:page|pages}. --max-pages raises it", pages=self._pages))
        else:
            self._identities |= identities
            self._pages += 1
            yield document
