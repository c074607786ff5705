"""Reads out_of_scope.txt."""

from botmux.content.files.folder import BotFolder


def read_out_of_scope(folder: BotFolder) -> list[str]:
    path = folder.find_one("out_of_scope", (".txt",))
    return list(filter(None, map(str.strip, folder.read_text(path).splitlines()))) if path else []
