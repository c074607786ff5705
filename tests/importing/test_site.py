import gzip
import re
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote

import pytest
from httpx import URL
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from support import free_port

from botmux.cli.main import main
from botmux.content.importing.site import crawler, fetching, parsing
from botmux.content.importing.site.mirror import file_stem

PDF = (200, {"Content-Type": "application/octet-stream"}, b"%PDF-1.4 manual")


def page(title, *links, head=""):
    anchors = "".join(f'<a href="{link}">more</a>' for link in links)
    return f"<!DOCTYPE html><html><head>{head}</head><body><h1>{title}</h1>{anchors}</body></html>"


def sitemap(links, root="urlset", item="url"):
    items = "".join(f"<{item}><loc> {link} </loc></{item}>" for link in links)
    return f'\n<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'


def redirect(target):
    return 301, {"Location": target}, b""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(path := unquote(self.path))
        reply = self.server.pages.get(path, (404, {}, b""))
        reply = reply() if callable(reply) else reply
        status, headers, body = (200, {"Content-Type": "text/html"}, reply.encode()) if type(reply) is str else reply
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def served():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.asked, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def site(tmp_path, capsys, monkeypatch):
    """A server, with `run` to import from it and `saved` to list the files."""
    monkeypatch.setenv("no_proxy", "*")
    with served() as server:
        server.folder = tmp_path / f"bot/docs/127.0.0.1-{server.server_port}"

        def run(path="/", *options, status=0):
            assert main(["import", server.url + path, str(tmp_path / "bot"), *options]) == status
            return "".join(capsys.readouterr())

        server.run, server.saved = run, lambda: {path.name for path in server.folder.glob("[!.]*")}
        yield server


def test_a_start_page_gives_its_folder_its_pdfs_and_what_only_the_sitemap_lists(site):
    site.pages |= {
        "/help": redirect("/help/"),
        "/help/": page("Help", "a#top", "a?utm_source=x", "/shop", "/files/m.pdf", "lost", "logo.png", "mailto:a@b.c"),
        "/help/a": page("Returns", "退货.html", "/help/", "http://[bad"),
        "/help/退货.html": page("退货"),
        "/help/unlinked": page("Unlinked"),
        "/files/m.pdf": PDF,
        "/sitemap.xml": sitemap([f"{site.url}/help/unlinked", f"{site.url}/basket"]),
    }
    printed = site.run("/help")
    assert site.saved() == {"help.html", "help-a.html", "help-退货.html", "help-unlinked.html", "files-m.pdf"}
    assert sorted(site.asked) == sorted([*site.pages, "/robots.txt", "/help/lost"])
    assert f"outside /help/. --under names another folder.\n    - {site.url}/shop" in printed
    assert f"404.\n    - {site.url}/help/lost" in printed


def test_the_folder_widens_to_where_the_start_page_leads_and_options_narrow_it(site):
    site.pages |= {"/hc/home": page("Home", "en/a", "fr/a", "/b"), "/hc/en/a": page("A"), "/b": page("B")}
    site.run("/hc/home", "--exclude", "*/fr/*")
    assert site.saved() == {"hc-home.html", "hc-en-a.html"}
    site.run("/hc/home", "--under", "/", "--exclude", "*/fr/*", "--exclude", "/hc/en/*")
    assert site.saved() == {"hc-home.html", "b.html"}
    site.run("/hc/home", "--under", "/hc/en/")
    assert site.saved() == {"hc-home.html", "hc-en-a.html"}
    assert "/hc/fr/a" not in site.asked


def test_a_sitemap_gives_the_pages_that_it_lists_through_indexes_and_gzip(site):
    packed = gzip.compress(sitemap([f"{site.url}/a?x=1&y=2", f"<![CDATA[{site.url}/b?x=1&y=2]]>"]).encode())
    site.pages |= {
        "/map.xml": sitemap([f"{site.url}/{n}" for n in ("1.xml.gz", "2.txt", "map.xml")], "sitemapindex", "sitemap"),
        "/1.xml.gz": (200, {"Content-Type": "application/x-gzip"}, packed),
        "/2.txt": (200, {"Content-Type": "text/plain"}, f"\ufeff{site.url}/c\r\n".encode()),
        "/a?x=1&y=2": page("A", "/unlisted", "/m.pdf"),
        "/b?x=1&y=2": page("B"),
        "/c": page("C"),
        "/m.pdf": PDF,
    }
    site.run("/map.xml")
    assert site.saved() == {"a-x-1-y-2.html", "b-x-1-y-2.html", "c.html", "m.pdf"}
    assert sorted(site.asked) == sorted([*site.pages, "/robots.txt"])


@pytest.mark.parametrize(
    ("content_type", "head", "encoding"),
    [
        ("text/html; charset=gb2312", "", "gbk"),
        ("text/html", '<meta http-equiv="Content-Type" content="text/html; charset=gbk">', "gbk"),
        ("text/html", "", "gbk"),
        ("text/html; charset=ISO-8859-1", "", "utf-8"),
        ("text/html", "<link href='http://127.0.0.1:1/old' rel=canonical>", "utf-8-sig"),
    ],
)
def test_a_page_is_saved_as_utf_8_with_its_own_address(site, content_type, head, encoding):
    text = "退货运费由我们承担，请在七天内申请。"
    site.pages["/a?b=1&c=2"] = (200, {"Content-Type": content_type}, page(text, head=head).encode(encoding))
    site.run("/a?b=1&c=2")
    root = etree.HTML((site.folder / "a-b-1-c-2.html").read_bytes())
    assert root.xpath("//h1/text()") == [text]
    assert root.xpath("/html/head/link[@rel='canonical']/@href") == [f"{site.url}/a?b=1&c=2"]


def test_no_request_goes_to_another_host(site):
    with served() as other:
        site.pages |= {
            "/": page("Help", f"{other.url}/a", f"{other.url}/m.pdf", "/away", "/loop"),
            "/away": redirect(other.url),
            "/loop": redirect("/loop"),
            "/robots.txt": f"Sitemap: {other.url}/map.xml",
        }
        printed = site.run()
        assert "leads to another host" in site.run("/away", status=2)
        site.pages["/robots.txt"] = redirect(other.url)
        assert "leads to another host" in site.run(status=2)
    assert (other.asked, site.saved()) == ([], {"index.html"})
    assert all(words in printed for words in (f"/away ({other.url}/)", f"{other.url}/m.pdf", "redirects more than"))


@pytest.fixture
def pauses(monkeypatch):
    """The fetcher's clock moves only when it sleeps."""
    slept = []
    monkeypatch.setattr(fetching, "time", SimpleNamespace(monotonic=lambda: sum(slept), sleep=slept.append))
    return slept


def test_robots_txt_is_kept_to_with_its_crawl_delay(site, pauses):
    site.pages |= {
        "/robots.txt": "User-agent: *\nDisallow: /\n\nUser-agent: botmux\nDisallow: /*staff\nCrawl-delay: 2.5",
        "/": page("Help", "/a", "/our-staff", "/around"),
        "/a": page("A"),
        "/around": redirect("/staff"),
    }
    assert "robots.txt forbids it" in site.run()
    assert site.asked == ["/robots.txt", "/", "/a", "/around", "/sitemap.xml"]
    assert pauses == [0, 2.5, 2.5, 2.5, 2.5]
    assert "robots.txt forbids it" in site.run("/staff", status=2)


def test_a_busy_server_is_asked_again_when_it_says(site, pauses):
    site.pages["/"] = iter([(429, {"Retry-After": "7"}, b""), page("Help")]).__next__
    site.run()
    assert (site.saved(), sum(pauses)) == ({"index.html"}, 7)


def test_each_page_is_saved_once_under_the_address_that_it_prefers(site):
    canonical = '<link rel="canonical" href="{}">'.format
    site.pages |= {
        "/": page("Help", "/a?print=1", "/old", "/copy", "/careless", "/app"),
        "/a?print=1": page("A", "/", head=canonical("/a")),
        "/a": page("A"),
        "/old": redirect("/a"),
        "/copy": page("A", head="<script>nonce=1</script>"),
        "/careless": page("Another page", head=canonical("/")),
        "/app": "<html><body><noscript>Turn on JavaScript</noscript><div id=app></div></body></html>",
    }
    assert f"Scripts are not run.\n    - {site.url}/app" in site.run()
    assert site.saved() == {"index.html", "a.html", "careless.html"}


def test_a_run_stops_at_its_limits_and_says_so(site, pauses, monkeypatch):
    site.pages |= {f"/{n}": page(f"Page {n}", f"/{n + 1}") for n in range(9)}
    assert "not complete. It stopped at the limit of 2 pages" in site.run("/0", "--max-pages", "2")
    assert site.saved() == {"0.html", "1.html"}
    site.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 20"
    assert "the limit of 1 minutes" in site.run("/0", "--minutes", "1")
    assert len(site.saved()) == 3
    monkeypatch.setattr(crawler, "SPARE_ADDRESSES", 0)
    site.pages |= {f"/{n}": page("The same", f"/{n + 1}") for n in range(20)}
    assert "10 addresses, most with no new page" in site.run("/0", "--max-pages", "2")
    monkeypatch.setattr(fetching, "MAX_TOTAL_BYTES", 300)
    assert "GB" in site.run("/0")


def test_what_is_too_large_too_slow_or_no_page_is_named_and_the_rest_is_saved(site, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_PAGE_BYTES", 1000)
    monkeypatch.setattr(parsing, "MAX_FILE_BYTES", 1000)
    large = gzip.compress(page("x" * 5000).encode())
    site.pages |= {
        "/": page("Help", "/large", "/map.gz", "/sheet"),
        "/large": (200, {"Content-Type": "text/html", "Content-Encoding": "gzip"}, large),
        "/map.gz": (200, {}, large),
        "/sheet": (200, {"Content-Type": "application/vnd.ms-excel"}, b"x"),
        "/robots.txt": "",
    }
    printed = site.run()
    assert site.saved() == {"index.html"}
    assert all(words in printed for words in ("as it is over the limit", "unpacked, it is over", "not a page or a PDF"))
    monkeypatch.setattr(fetching, "REQUEST_SECONDS", 0.05)
    release = threading.Event()
    site.pages["/robots.txt"] = lambda: release.wait() and ""
    assert "took more than" in site.run(status=2)
    release.set()


def test_a_second_run_refreshes_and_keeps_what_the_user_wrote(site):
    names = ("same", "changed", "edited", "gone", "edited-gone", "down", "mine")
    site.pages |= {"/": page("Help", *names)} | {f"/{name}": page(name) for name in names}
    site.folder.mkdir(parents=True)
    (site.folder / "mine.html").write_text("my words")
    assert "have a page's name. The page got a number.\n    - mine.html" in site.run()
    for name in ("edited", "edited-gone"):
        (site.folder / f"{name}.html").write_text("my words")
    del site.pages["/gone"], site.pages["/edited-gone"]
    site.pages |= {"/": page("Help", "new"), "/new": page("new"), "/down": (500, {}, b"")}
    site.pages |= {"/changed": page("Now 14 days"), "/edited": page("Their words")}
    printed = site.run()
    assert "2 updated, 1 new, 2 unchanged, 1 kept as you edited, 1 removed" in printed
    assert site.saved() == {f"{name}.html" for name in {*names, "index", "new", "mine-2"} - {"gone"}}
    assert "Now 14 days" in (site.folder / "changed.html").read_text()
    for name in ("edited", "edited-gone", "mine"):
        assert (site.folder / f"{name}.html").read_text() == "my words"
    assert "- edited.html" in printed and "- edited-gone.html" in printed


def test_an_interrupted_run_is_taken_up_by_the_next(site, monkeypatch):
    site.pages |= {"/": page("Help", "/a"), "/a": page("A")}
    with monkeypatch.context() as patch:

        def interrupt(_):
            if "/" in site.asked:
                raise KeyboardInterrupt

        patch.setattr(fetching, "time", SimpleNamespace(monotonic=time.monotonic, sleep=interrupt))
        site.run(status=130)
    site.pages["/"] = page("New help", "/a")
    assert "1 updated, 1 new" in site.run()


def test_a_site_that_gives_nothing_leaves_no_folder(site, tmp_path, capsys):
    assert "answered 404" in site.run(status=2)
    site.pages["/"] = ""
    assert "no page with text" in site.run(status=2)
    site.pages["/robots.txt"] = (500, {}, b"")
    assert "robots.txt must be read first" in site.run(status=2)
    for url, words in (
        (f"http://127.0.0.1:{free_port()}", "request failed"),
        (site.url.replace("//", "//me:secret@"), "no name or password"),
        ("https://", "give a web address"),
    ):
        assert main(["import", url, str(tmp_path / "bot")]) == 2
        assert words in capsys.readouterr().err
    assert not (tmp_path / "bot").exists()


def test_addresses_that_give_one_name_get_a_file_each(site):
    paths = ("/a/b", "/a-b", "/A/B", "/con")
    site.pages |= {"/": page("Help", *paths)} | {path: page(path) for path in paths}
    site.run()
    assert site.saved() == {"index.html", "a-b.html", "a-b-2.html", "a-b-3.html", "con-page.html"}


@given(st.lists(st.sampled_from(["..", "%2e%2e", "%2f", "%5c", "%00", "/", "~$", ".", ":", "𠮷" * 40, "a", "?", " "])))
def test_any_address_gives_a_plain_short_name(parts):
    stem = file_stem(URL(f"http://127.0.0.1/{''.join(parts)}"))
    assert re.fullmatch(r"\w[\w-]*", stem) and len(f".{stem}-1000.html.partial".encode()) <= 255
