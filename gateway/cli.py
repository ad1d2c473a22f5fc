"""`pinecall-gateway serve` and `conform`."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535")
    return int(text)


def _word(text: str) -> str:
    # An unset shell variable must not mean every interface, or no key.
    if not (text and text.isascii() and text.isprintable() and " " not in text):
        raise argparse.ArgumentTypeError("it must be ASCII, without spaces, and not empty")
    return text


def _url(text: str) -> str:
    # The message leaves the text out, since a misplaced key may be in it.
    try:
        parts = urlsplit(text.strip())
        extras = parts.query or parts.fragment or "@" in parts.netloc or parts.port == 0
        if parts.scheme in ("http", "https", "ws", "wss") and parts.hostname and not extras:
            parts.hostname.encode("idna")
            return parts._replace(scheme=parts.scheme.replace("ws", "http")).geturl().rstrip("/")
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("give the gateway's base URL, such as http://127.0.0.1:8790")


def _seconds(text: str) -> float:
    if not (text.replace(".", "", 1).isdecimal() and 0 < float(text) <= 600):
        raise argparse.ArgumentTypeError("give a number of seconds above 0, and 600 at most")
    return float(text)


class _Once(argparse.Action):
    """argparse's own action keeps the last of several values, and says nothing of the others."""

    def __call__(self, _: object, namespace: argparse.Namespace, value: object, *__: Any) -> None:
        if vars(namespace).setdefault("given", {}).setdefault(self.dest, value) != value:
            raise argparse.ArgumentError(self, "it takes one value, and was given several")
        setattr(namespace, self.dest, value)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="pinecall-gateway")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version(parser.prog)}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    summary = "serve Pinecall's protocol from memory, with a simulated far end under /sim"
    serve = commands.add_parser("serve", help=summary, description=summary)
    serve.set_defaults(run=_serve)
    option = partial(serve.add_argument, action=_Once)
    option("--host", type=_word, default="127.0.0.1", help="default: %(default)s")
    option("--port", type=_port, default=8790, help="0 picks one; default: %(default)s")
    option("--key", type=_word, help="what every request must bear; default: a random one")
    serve.add_argument("--quiet", action="store_true", help="do not show calls as they happen")

    summary = "play scenes against a gateway, and report where it departs from the protocol"
    conform = commands.add_parser("conform", help=summary, description=summary)
    conform.set_defaults(run=_conform)
    conform.add_argument("url", type=_url, metavar="URL", help="the gateway's base URL")
    option = partial(conform.add_argument, action=_Once)
    option("--key", type=_word, required=True, help="its API key; never printed")
    option("--only", default="", metavar="TEXT", help="play the scenes whose name has this text")
    wait = "how long to wait for each answer; default: %(default)s"
    option("--timeout", type=_seconds, default=10, metavar="SECONDS", help=wait)
    return parser


def _serve(arguments: argparse.Namespace) -> int:
    from .server.process import serve_until_signalled

    try:
        serve_until_signalled(arguments.host, arguments.port, arguments.key, arguments.quiet)
    except OSError as error:
        where = f"{arguments.host} port {arguments.port}"
        print(f"cannot listen on {where}: {error.strerror or error}", file=sys.stderr)
        return 2
    return 0


def _conform(arguments: argparse.Namespace) -> int:
    from .conform.report import conform

    return conform(arguments.url, arguments.key, arguments.timeout, arguments.only)


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments, extra = parser.parse_known_args(argv)
    if extra:
        # argparse would repeat them, and one may be a key.
        options = [each.partition("=")[0] if each.startswith("--") else "..." for each in extra]
        parser.error(f"unrecognized arguments: {' '.join(options)}")
    try:
        return int(arguments.run(arguments))
    except KeyboardInterrupt:
        return 130
