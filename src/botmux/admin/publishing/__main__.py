"""python -m botmux.admin.publishing preview|publish FOLDER DRAFT STATE: where a server has content read and built."""

import sys
from pathlib import Path

from botmux.admin.publishing.drafts import StoredDraft
from botmux.admin.publishing.preview import preview
from botmux.admin.publishing.publish import publish
from botmux.errors import BotmuxError
from botmux.runtime.stores.location import Location
from botmux.v1.console_pb2 import DRAFT_STATE_FAILED, DRAFT_STATE_INVALID


def main(job: str, root: str, draft_id: str, state: str) -> None:
    work, failed = {"preview": (preview, DRAFT_STATE_INVALID), "publish": (publish, DRAFT_STATE_FAILED)}[job]
    stored = StoredDraft.named(Path(root), draft_id)
    draft = stored.read()
    draft.error = ""
    try:
        work(stored, draft, Location.configured(Path(state)))
    except (BotmuxError, OSError) as error:
        draft.state, draft.error = failed, stored.glossary.noted(error)
    stored.write(draft)


if __name__ == "__main__":
    main(*sys.argv[1:])
