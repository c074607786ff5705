"""botmux eval"""

from argparse import Namespace


def run(options: Namespace) -> bool:
    raise NotImplementedError
