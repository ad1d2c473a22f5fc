"""`pinecall-gateway serve`."""

import argparse
import sys
from collections.abc import Sequence


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535")
    return int(text)


def _word(text: str) -> str:
    # An unset shell variable must not mean every interface, or no key.
    if not (text and text.isascii() and text.isprintable() and " " not in text):
        raise argparse.ArgumentTypeError("it must be ASCII, without spaces, and not empty")
    return text


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="pinecall-gateway")
    summary = "serve Pinecall's protocol from memory, with a simulated far end under /sim"
    serve = parser.add_subparsers(required=True, metavar="COMMAND").add_parser(
        "serve", help=summary, description=summary
    )
    serve.add_argument("--host", type=_word, default="127.0.0.1", help="default: %(default)s")
    serve.add_argument("--port", type=_port, default=8790, help="0 picks one; default: %(default)s")
    serve.add_argument(
        "--key", type=_word, help="what every request must bear; default: a random one"
    )
    serve.add_argument("--quiet", action="store_true", help="do not show calls as they happen")
    arguments = parser.parse_args(argv)
    try:
        from .server.process import serve_until_signalled

        serve_until_signalled(arguments.host, arguments.port, arguments.key, arguments.quiet)
    except OSError as error:
        where = f"{arguments.host} port {arguments.port}"
        print(f"cannot listen on {where}: {error.strerror or error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
