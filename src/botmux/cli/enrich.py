"""botmux enrich"""

import asyncio
from argparse import ArgumentParser, Namespace

from botmux.cli.build import check_can_build
from botmux.cli.options import add_folder, add_state
from botmux.cli.printing import progress_printer
from botmux.content.wordings.sheet import SHEET
from botmux.errors import warn
from botmux.messages import tr
from botmux.runtime.wiring.current import location_of


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = tr(
        "It sends the content to the LLM that bot.yaml names, and writes {sheet}, which the next build uses. Only new"
        " and changed content is sent, so run it again to resume.",
        sheet=SHEET,
    )
    add_folder(parser)
    add_state(parser)


def run(options: Namespace) -> int:
    check_can_build()
    from botmux.building.enriching import enrichment_of

    root = options.folder
    enrichment = enrichment_of(root, root, location_of(root, options.state), progress_printer(), warn)
    asyncio.run(enrichment.run())
    tally = enrichment.tally
    if not tally.due:
        print(tr("{file} is up to date.", file=root / SHEET))
    elif tally.done:
        print(tr("Wrote wordings for {tally}. Review {file}, and then build.", tally=tally, file=root / SHEET))
    if tally.done < tally.due:
        warn(
            tr(
                "the model wrote nothing usable for {due:,} {due:item|items}. Run it again to retry them.",
                due=tally.due - tally.done,
            )
        )
    return int(tally.done < tally.due)
