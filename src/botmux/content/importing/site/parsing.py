"""Tells what a download is, by its content: a sitemap, a PDF or a page."""

import gzip
import hashlib
import html
import io
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from httpx import URL
from lxml import etree

from botmux.content.files.folder import best_decoding
from botmux.content.importing.draft import has_words
from botmux.content.importing.site.addresses import resolve
from botmux.content.importing.site.fetching import MAX_FILE_BYTES, Download, FetchError
from botmux.messages import tr

_SITEMAP = re.compile(rb"<(?:\w+:)?(urlset|sitemapindex)\b")
_LIST_OF_ADDRESSES = re.compile(rb"\W*https?://")
_STARTS_AS_HTML = re.compile(rb"\W*<(?:!doctype html|html)", re.IGNORECASE)
_CHARSET = re.compile(rb"""charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_AS_BROWSERS_READ = {"gb2312": "gb18030", "gbk": "gb18030", "iso-8859-1": "cp1252"}
# A browser shows what follows these, and the parser would drop it.
_END_OF_PAGE = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_XML_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
# All that may stand before the first element of the head.
_PROLOGUE = re.compile(r"(?:\s|<!--.*?-->|<(?:!doctype|html|head)\b[^>]*>)*+", re.IGNORECASE | re.DOTALL)
_REPLACED_TAGS = re.compile(r"""<(?:link\b[^<>]*\brel\s*=\s*["']?canonical|meta\b[^<>]*\bcharset\s*=)[^<>]*>""", re.I)


@dataclass(frozen=True)
class Sitemap:
    links: list[URL]
    # Whether its links are to further sitemaps.
    is_index: bool


@dataclass(frozen=True)
class WebDocument:
    url: URL
    suffix: str
    # As it is to be saved.
    data: bytes = field(repr=False)
    # Of the text alone, since markup varies between requests. Empty if there is no text.
    digest: str
    links: list[URL] = field(default_factory=list)
    canonical: URL | None = None
    title: str = ""


def _resolved(base: URL, links: Iterable[str]) -> list[URL]:
    return [url for link in dict.fromkeys(links) if (url := resolve(base, link))]


def _unzipped(body: bytes) -> bytes:
    try:
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise FetchError(tr("it is a damaged gzip file")) from None
    if len(body) > MAX_FILE_BYTES:
        raise FetchError(tr("unpacked, it is over the limit of {limit} MB", limit=MAX_FILE_BYTES >> 20))
    return body


def _sitemap(url: URL, body: bytes, is_index: bool) -> Sitemap:
    # Sitemaps are often written by templates that leave an & unescaped, which recovery would drop from the address.
    body = re.sub(rb"(<!\[CDATA\[[^\]]*)|&(?!#?\w+;)", lambda found: found[1] or b"&amp;", body.lstrip())
    root = etree.fromstring(body, etree.XMLParser(recover=True, resolve_entities=False))
    places = () if root is None else root.iterfind("*/{*}loc")
    return Sitemap(_resolved(url, (place.text for place in places if place.text)), is_index)


def _text(download: Download) -> str:
    """UTF-8 is tried first, since servers often declare a default that the page is not in."""
    declared = _CHARSET.search(download.content_type.encode() + b" " + download.body[:2048])
    name = declared[1].decode().lower() if declared else "utf-8"
    for encoding in ("utf-8-sig", _AS_BROWSERS_READ.get(name, name)):
        with suppress(LookupError, ValueError):
            return download.body.decode(encoding)
    return str(best_decoding(download.body) or download.body.decode("utf-8", "replace"))


def _page(download: Download) -> WebDocument:
    url, text = download.url, _XML_DECLARATION.sub("", _text(download))
    root = etree.HTML(_END_OF_PAGE.sub("", text).encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    if root is None:
        return WebDocument(url, ".html", b"", "")
    base = resolve(url, root.xpath("string(//base/@href)")) or url
    links = root.xpath("//a[not(contains(@rel, 'nofollow'))]/@href | //area/@href | //frame/@src | //iframe/@src")
    canonical = resolve(base, href) if (href := root.xpath("string(//link[@rel='canonical']/@href)")) else None
    title = root.xpath("normalize-space(concat(//title, ' ', //h1))")
    etree.strip_elements(root, "head", "script", "style", "noscript", "template", with_tail=False)
    words = " ".join(root.xpath("string()").split())
    digest = hashlib.sha256(words.encode()).hexdigest() if has_words(words) else ""
    tags = f'<meta charset="utf-8"><link rel="canonical" href="{html.escape(str(url))}">'
    saved = _PROLOGUE.sub(lambda prologue: prologue[0] + tags, _REPLACED_TAGS.sub("", text), count=1)
    return WebDocument(url, ".html", saved.encode(), digest, _resolved(base, links), canonical, title)


def parse(download: Download) -> Sitemap | WebDocument:
    url, body = download.url, _unzipped(download.body) if download.body[:2] == b"\x1f\x8b" else download.body
    if body[:1024].lstrip().startswith(b"%PDF-"):
        return WebDocument(url, ".pdf", body, hashlib.sha256(body).hexdigest())
    if _STARTS_AS_HTML.match(body[:1024]):
        return _page(download)
    if root := _SITEMAP.search(body[:4096]):
        return _sitemap(url, body, is_index=root[1] == b"sitemapindex")
    if "html" in download.content_type.lower():
        return _page(download)
    if _LIST_OF_ADDRESSES.match(body[:1024]):
        return Sitemap(_resolved(url, body.decode("utf-8-sig", "replace").split()), is_index=False)
    raise FetchError(tr("it is not a page or a PDF"), gone=True)
