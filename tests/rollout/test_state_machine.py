"""Whatever people do, in any order and with any process killed, what is live is the last thing that someone chose."""

import asyncio
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from rollout.untrained import Killed, killed_at, untrained
from support import write_files

from botmux.admin.publishing.canaries import abort, promote
from botmux.admin.publishing.drafts import store_draft
from botmux.admin.publishing.preview import preview
from botmux.admin.publishing.publish import publish
from botmux.building.build import Builder
from botmux.errors import BotmuxError
from botmux.router.canary.records import SCHEMA, Canaries
from botmux.runtime.release.store import ReleaseStore
from botmux.runtime.stores.database import migrate
from botmux.runtime.stores.location import Location
from botmux.runtime.stores.sqlite import SqliteDatabase
from botmux.runtime.wiring.current import release_to_ask, release_to_serve, release_to_test
from botmux.v1.console_pb2 import DRAFT_STATE_PUBLISHED, Upload
from botmux.v1.rollout_pb2 import CanaryPlan

# Content is a set of (sheet, answer). Each sheet has one entry, and no answer is written twice.
SHEETS = ("faq.csv", "chitchat.csv")
sheets = st.lists(st.sampled_from(SHEETS), min_size=1, unique=True)
kills = st.none() | st.integers(0, 16)
picks = st.integers(0, 4)


def content_in(folder):
    return frozenset((name, (folder / name).read_text().split(",")[-1]) for name in SHEETS)


def with_changes(content, changes):
    return frozenset((dict(content) | dict(changes)).items())


def succeeds(work, *arguments):
    with suppress(BotmuxError):
        work(*arguments)
        return True
    return False


class Releases(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root, self.runner, self.database = Path(tempfile.mkdtemp()), asyncio.Runner(), SqliteDatabase(None)
        self.runner.run(migrate(self.database, SCHEMA))
        self.store, self.canaries = ReleaseStore(self.root), Canaries(self.database)
        self.builder = Builder(self.root, str, str, Location())
        self.answers, self.draft, self.started = 0, None, []
        # The model: what the folder holds, and what was last chosen to be live.
        self.folder = frozenset()
        self.edit(SHEETS)
        self.builder.build()
        self.chosen = self.folder
        # The answers that have been in a release. Only a decision makes one of those live again, never a restart.
        self.decided = set(self.folder)
        # What the folder held when it last failed its tests.
        self.failed = frozenset()

    def teardown(self):
        self.runner.run(self.database.aclose())
        self.runner.close()
        shutil.rmtree(self.root)

    def content_of(self, release):
        return content_in(self.store.kept_content(release.manifest.content))

    def pick(self, number):
        return (releases := self.store.all())[number % len(releases)]

    def new_files(self, names):
        self.answers += 1
        files = {name: f"question,answer\nWhat is in {name}?,{self.answers}" for name in names}
        return files, {name: str(self.answers) for name in names}

    def survives(self, step, work, *arguments):
        """False if it was killed. A router or the next command then finishes what was committed."""
        try:
            with killed_at(step):
                work(*arguments)
        except Killed:
            self.store.recover()
            return False
        return True

    def built(self, candidate):
        self.decided |= self.folder
        if not candidate:
            self.chosen, self.failed = self.folder, frozenset()

    @rule(names=sheets)
    def edit(self, names):
        files, changes = self.new_files(names)
        write_files(self.root, files)
        self.folder = with_changes(self.folder, changes)

    @rule(candidate=st.booleans(), step=kills)
    def build(self, candidate, step):
        before = self.store.state()
        if self.survives(step, self.builder.build, candidate) or self.store.state() != before:
            self.built(candidate)

    @rule(number=picks)
    def roll_back_during_a_build(self, number):
        target, before = self.pick(number), self.store.current_id()
        builder = Builder(self.root, lambda line: self.store.make_current(target.id), str, Location())
        succeeds(builder.build)
        self.chosen = self.content_of(target)
        self.decided |= self.chosen
        self.built(candidate=target.id != before)

    @rule(step=kills)
    def evaluate(self, step):
        before = self.store.state(), [release.id for release in self.store.all()]
        if self.survives(step, release_to_ask, self.root):
            release_to_test(self.root)
        assert (self.store.state(), [release.id for release in self.store.all()]) == before

    @rule(passed=st.booleans())
    def finish_a_test(self, passed):
        self.store.note_test(release_to_test(self.root).manifest.content, passed)
        if self.folder not in (self.chosen, self.failed):
            self.failed = frozenset() if passed else self.folder

    @rule(names=sheets)
    def upload(self, names):
        files, changes = self.new_files(names)
        stored = store_draft(self.root, [Upload(name=name, content=text.encode()) for name, text in files.items()], [])
        preview(stored, draft := stored.read(), Location())
        stored.write(draft)
        listed = {(f"{c.kind}.csv", d.after.removeprefix("A: ")) for c in draft.changes for d in c.changes}
        assert listed == with_changes(self.folder, changes) - self.chosen
        self.draft = stored, changes, (self.folder, self.chosen)

    @precondition(lambda self: self.draft)
    @rule(candidate=st.booleans(), step=kills)
    def publish(self, candidate, step):
        stored, changes, previewed = self.draft
        (draft := stored.read()).candidate = candidate
        is_stale = previewed != (self.folder, self.chosen)
        assert succeeds(self.survives, None if is_stale else step, publish, stored, draft, Location()) != is_stale
        if stored.status().state == DRAFT_STATE_PUBLISHED:
            self.folder, self.draft = with_changes(self.folder, changes), None
            self.built(candidate)

    @rule(number=picks, seen=picks, step=kills)
    def roll_back(self, number, seen, step):
        target, current = self.pick(number), self.store.current_id()
        expected = self.pick(seen).id if seen > 2 else current
        if current not in (expected, target.id):
            assert not succeeds(self.store.make_current, target.id, expected)
        elif self.survives(step, self.store.make_current, target.id, expected) or self.store.current_id() != current:
            self.chosen = self.content_of(target)
            self.decided |= self.chosen

    @rule(number=picks)
    def start_a_canary(self, number):
        release, stable = self.pick(number), self.store.current_id()
        if release.id != stable and not self.runner.run(self.canaries.with_traffic()):
            canary = self.runner.run(self.canaries.start(CanaryPlan(release=release.id), stable))
            self.started.append((canary, self.content_of(release)))

    @precondition(lambda self: self.started)
    @rule(stale=st.booleans(), promoted=st.booleans())
    def end_a_canary(self, stale, promoted):
        meant, content = self.started[0 if stale else -1]

        async def end():
            seen = await self.canaries.named(meant.id)
            await (promote(self.canaries, self.store, seen, "") if promoted else abort(self.canaries, seen))

        running, kept = self.runner.run(self.canaries.with_traffic()), [one.id for one in self.store.all()]
        applies = meant.plan.release in kept and self.store.current_id() in (meant.stable_release, meant.plan.release)
        allowed = running == meant and (applies or not promoted)
        assert succeeds(self.runner.run, end()) == allowed
        assert self.runner.run(self.canaries.with_traffic()) == (None if allowed else running)
        if allowed and promoted:
            self.chosen = content
            self.decided |= content

    @rule()
    def restart(self):
        served = self.content_of(release_to_serve(self.root))
        changes, failed = self.folder - self.chosen, self.failed - self.chosen
        if changes and not changes & self.decided and not (failed and failed <= changes):
            self.built(candidate=False)
        assert served == self.chosen

    @invariant()
    def what_is_live_was_chosen_last(self):
        assert self.content_of(self.store.current()) == self.chosen

    @invariant()
    def the_folder_has_all_of_an_upload_or_none(self):
        assert content_in(self.root) == self.folder


def test_what_is_live_is_the_last_thing_that_someone_chose():
    with untrained():
        run_state_machine_as_test(Releases, settings=settings(max_examples=30, stateful_step_count=25))
