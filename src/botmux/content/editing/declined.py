"""Messages that no bot may answer. They are stored as edits, so that all routers get them and each can be undone."""

from collections.abc import Sequence

from botmux.content.editing.entries import question_key
from botmux.content.editing.log import EditLog
from botmux.content.editing.merging import sides
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.v1.content_pb2 import Edit, Entry

# The `bot` field of such an edit. Its id is the message's question_key, and its entry's one question is the message.
DECLINED = "out_of_scope"


def declined_in(edits: Sequence[Edit]) -> dict[str, str]:
    """The messages that are declined after these edits, by question_key."""
    latest = {edit.id: edit for edit in edits if edit.bot == DECLINED}
    return {key: edit.after.questions[0] for key, edit in latest.items() if edit.HasField("after")}


async def decline(log: EditLog, message: str, author: str) -> list[Edit]:
    """Returns the new edit, or none if the message is already declined."""

    async def made(known: Sequence[Edit]) -> list[Edit]:
        edit = Edit(bot=DECLINED, id=question_key(message), after=Entry(questions=[message]), author=author)
        return [] if edit.id in declined_in(known) else [edit]

    return await log.append(made)


async def undo_decline(log: EditLog, edit: Edit, author: str) -> Edit:
    async def made(known: Sequence[Edit]) -> list[Edit]:
        if (edit.id in declined_in(known)) != edit.HasField("after"):
            raise BotmuxError(tr("nothing is left of edit {number} to undo.", number=edit.number))
        before, after = sides(edit)
        return [Edit(bot=DECLINED, id=edit.id, before=after, after=before, undoes=edit.number, author=author)]

    return (await log.append(made))[0]
