"""The state machine that says which release is live. Its transitions are the only ways in which that changes."""

from dataclasses import dataclass, replace

from botmux.errors import BotmuxError
from botmux.messages import tr

_REMEMBERED = 100


@dataclass(frozen=True)
class Ref:
    """A release's id, and the digest of the files that it was built from. Both are empty for no release."""

    id: str = ""
    content: str = ""


@dataclass(frozen=True)
class ReleaseState:
    # What customers get.
    current: Ref
    # What the bot folder's files were last built into. It is not current while it is a candidate, or after a rollback.
    built: Ref
    # Digests of content that was turned down or awaits a decision. A restart never publishes it.
    withheld: tuple[str, ...] = ()
    # Counts rollbacks and promotions, so that a build can tell that one happened while it ran.
    switches: int = 0
    # The digest of content that failed `eval`. A restart publishes no folder that still has all of its changes.
    failed: str = ""

    def publish(self, release: Ref) -> "ReleaseState":
        return replace(self, current=release, built=release, failed="").withhold()

    def propose(self, candidate: Ref) -> "ReleaseState":
        """A bot's first release has nothing to be compared with, so it goes live."""
        return replace(self, built=candidate).withhold() if self.current.id else self.publish(candidate)

    def switch(self, release: Ref, expected: str = "") -> "ReleaseState":
        """A rollback or a promotion. Unless it goes to the last build, the content that it replaces is withheld."""
        if release == self.current:
            return self
        if expected not in ("", self.current.id):
            raise BotmuxError(
                tr(
                    "release {id} has replaced {expected} meanwhile, so nothing was done.",
                    id=self.current.id,
                    expected=expected,
                )
            )
        turned_down = "" if release == self.built else self.current.content
        return replace(self, current=release, switches=self.switches + 1).withhold(turned_down)

    def tested(self, content: str, passed: bool) -> "ReleaseState":
        """Records the result of `eval`. Only changed content can clear a failure, and live content never fails."""
        if not self.current.id or content in (self.current.content, self.failed):
            return self
        return replace(self, failed="" if passed else content)

    def withhold(self, content: str = "") -> "ReleaseState":
        """Also keeps two invariants: the last build is withheld unless it is live, and live content never is."""
        digests = dict.fromkeys((*self.withheld, content, self.built.content))
        withheld = [digest for digest in digests if digest not in ("", self.current.content)]
        return replace(self, withheld=tuple(withheld[-_REMEMBERED:]))
