"""Imports a site, or refreshes the last import of it."""

from pathlib import Path

from tqdm import tqdm

from botmux.content.files.writing import replace_file
from botmux.content.importing.report import Report
from botmux.content.importing.site.addresses import Site
from botmux.content.importing.site.crawler import Crawler
from botmux.content.importing.site.fetching import fetcher_for
from botmux.content.importing.site.mirror import Mirror
from botmux.errors import BotmuxError
from botmux.messages import labelled, tr


def import_site(site: Site, bot: Path, report: Report) -> tuple[list[str], Path]:
    """Returns a summary line and the path of the full report. An interrupted run keeps its pages."""
    mirror = Mirror(bot, site.start, report)
    try:
        # The bar is shown only on a terminal.
        with fetcher_for(site) as fetcher, tqdm(unit=" pages", disable=None, leave=False) as bar:
            crawler = Crawler(site, fetcher, report)
            for document in crawler.documents(mirror.earlier()):
                mirror.put(document)
                bar.total = min(site.max_pages, bar.n + 1 + crawler.waiting)
                bar.update()
        if not mirror.counts:
            raise BotmuxError("\n".join((tr("{start} gave no page with text.", start=site.start), *report.lines(5))))
        for url in crawler.withdrawn:
            mirror.remove(url)
    finally:
        mirror.write_manifest()
    counts = [tr("{count:,} {kind}", count=count, kind=state) for state, count in mirror.counts.items()]
    held, path = labelled(mirror.folder.relative_to(bot).as_posix(), counts), mirror.folder / ".import-report.txt"
    replace_file(path, "".join(f"{line}\n" for line in (held, *report.lines())).encode())
    return [held], path
