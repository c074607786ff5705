"""Opens a bot's stores without loading its models, for the commands that staff use."""

from argparse import Namespace
from contextlib import AbstractAsyncContextManager

from botmux.cli.remote import is_address
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.router.stores import Stores, open_stores
from botmux.runtime.wiring.current import location_of


def stores_of(options: Namespace) -> AbstractAsyncContextManager[Stores]:
    if is_address(options.folder):
        raise BotmuxError(
            tr("this command reads the stores itself. Give it the bot folder, and not a router's address.")
        )
    location = location_of(options.folder, options.state)
    if not (location.sessions_url and location.database_url) and not (location.folder and location.folder.is_dir()):
        if options.state or location.folder is None:
            raise BotmuxError(tr("--state is not a folder. Give it as it was given to botmux serve."))
        raise BotmuxError(tr("{folder} is not a bot folder that has been built.", folder=options.folder))
    return open_stores(location)
