"""Normalises URLs, and says which belong to the site."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from httpx import URL, InvalidURL

MAX_ADDRESS_CHARACTERS = 2_000
_TRACKING = re.compile(rb"(?:utm_\w+|gclid|fbclid|msclkid|spm|phpsessid|jsessionid)=", re.IGNORECASE)


def resolve(base: URL, link: str) -> URL | None:
    """The absolute URL, without fragment, password or tracking parameters. None unless it is HTTP or HTTPS."""
    try:
        url = base.join(link.strip())
        query = b"&".join(part for part in url.query.split(b"&") if not _TRACKING.match(part))
        url = url.copy_with(raw_path=url.raw_path.partition(b"?")[0] + b"?" * bool(query) + query, userinfo=b"")
        if url.scheme not in ("http", "https") or not url.host or len(str(url)) > MAX_ADDRESS_CHARACTERS:
            return None
    except (InvalidURL, ValueError):
        return None
    secure = base.scheme == "https" and url.netloc == base.netloc
    return url.copy_with(fragment=None, scheme="https" if secure else url.scheme)


def is_pdf(url: URL) -> bool:
    return url.path.lower().endswith(".pdf")


def is_under(url: URL, folder: str) -> bool:
    return f"{url.path}/".startswith(f"{folder.rstrip('/')}/")


def folder_of(start: URL, links: Sequence[URL]) -> str:
    """The nearest folder, from the start page up, in which that page links to another."""
    pages = [link for link in links if link.netloc == start.netloc and not is_pdf(link)]
    others = [page for page in pages if page.path.rstrip("/") != start.path.rstrip("/")]
    folder = re.sub(r"/(?:[^/]*\.[A-Za-z]+)?$", "", start.path)
    while folder and others and not any(is_under(page, folder) for page in others):
        folder = folder.rpartition("/")[0]
    return f"{folder}/"


@dataclass(frozen=True)
class Site:
    """What to import, and the limits of one run."""

    start: URL
    max_pages: int
    minutes: float
    # The folder to stay in. If empty, it follows from the start page.
    under: str = ""
    exclude: Sequence[str] = ()

    def excludes(self, url: URL) -> bool:
        path = url.path + f"?{url.query.decode()}" * bool(url.query)
        return any(fnmatchcase(path, pattern) for pattern in self.exclude)
