"""python -m botmux.admin.publishing.enriching FOLDER STATE: where a server has wordings written."""

import asyncio
import sys
from pathlib import Path

from botmux.admin.publishing.enrichment import StoredEnrichment
from botmux.building.enriching import enrichment_of
from botmux.errors import BotmuxError
from botmux.messages import LANGUAGES, worded_in
from botmux.runtime.stores.location import Location


def main(root: str, state: str) -> None:
    stored = StoredEnrichment(Path(root))
    record = stored.read()

    def progress(line: str) -> None:
        record.tally = vars(enrichment.tally)
        stored.write(record)
        if stored.stop_file.exists():
            enrichment.stop()

    try:
        # The preview gives the warnings.
        enrichment = enrichment_of(
            stored.root, stored.folder, Location.configured(Path(state)), progress, lambda _: None
        )
        asyncio.run(enrichment.run())
    except (BotmuxError, OSError) as error:
        record.error = {language: worded_in(language, error) for language in LANGUAGES}
    record.running = False
    stored.write(record)


if __name__ == "__main__":
    main(*sys.argv[1:])
