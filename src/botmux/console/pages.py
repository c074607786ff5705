"""Serves the console's files."""

from aiohttp import web


def pages() -> list[web.AbstractRouteDef]:
    return []
