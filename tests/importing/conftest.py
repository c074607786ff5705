import csv
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest
import yaml
from support import write_files

from botmux.content.entries import read_entries
from botmux.content.files.folder import BotFolder
from botmux.content.importing.reading import read_source
from botmux.content.importing.saving import save


@dataclass
class Imported:
    root: Path
    report: str

    def entries(self, stem="faq"):
        return {e.id: e for e in read_entries(BotFolder(self.root, lambda _: None), stem)}

    def texts(self, stem="faq"):
        return {id: (list(e.questions), list(e.answers)) for id, e in self.entries(stem).items()}

    def rows(self):
        with (self.root / "faq.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def yaml(self, stem):
        return yaml.safe_load((self.root / f"{stem}.yaml").read_bytes())

    def listed(self, words):
        """What the report names under the remark that has these words."""
        remarks = self.report.replace("\n    - ", "\0").split("\n")
        return [subject for remark in remarks if words in remark.split("\0")[0] for subject in remark.split("\0")[1:]]


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    """Imports a folder of these files, or the one of them that is named."""
    top, numbers = tmp_path_factory.mktemp("imports"), count()

    def run(files, name="", **options):
        here = top / str(next(numbers))
        draft = read_source(write_files(here / "source", files) / name, **options)
        _, report = save(draft, here / "bot")
        return Imported(here / "bot", report.read_text("utf-8"))

    return run
