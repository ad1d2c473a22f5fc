"""The user's spec, as every command loads it: with its notices shown. Baselines load silently."""

import sys
from argparse import Namespace
from operator import call

from ..inputs import Loaded, Observer, Options, load


def import_options(arguments: Namespace) -> Options:
    return Options(arguments.channel, arguments.swap)


def load_with_notices(arguments: Namespace, observe: Observer = call) -> Loaded:
    loaded = load(arguments.spec, import_options(arguments), observe)
    for notice in loaded.spec.notices:
        print(notice.under(loaded.spec.folder, "notice: "), file=sys.stderr)
    return loaded
