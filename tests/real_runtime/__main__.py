"""`make real-runtime`: the scenes on Pinecall's runtime, then random calls on both gateways."""

import argparse
import asyncio
import re
import sys
from pathlib import Path

from pinecall_gateway import ServedGateway

from . import differential, properties, runtime

DOCS = Path(__file__).parents[2] / "gateway/docs"


def listed_under(page, heading):
    """The names that begin the rows or the items of a section."""
    section = (DOCS / page).read_text("utf-8").split(f"## {heading}")[1]
    return set(re.findall(r"^[|-] `(.+?)`", section.split("\n## ")[0], re.M))


async def departures_hold(url, key):
    """Whether the scenes that do not pass are exactly those in the manual's table."""
    listed = listed_under("conformance.md", "Where Pinecall's runtime departs")
    command = [sys.executable, "-m", "pinecall_gateway", "conform", url, "--key", key]
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    report = (await process.communicate())[0].decode()
    print(report)
    failed = set(re.findall(r"^(?:FAIL|skip) ([^:\n]+)", report, re.M))
    for name in sorted(failed ^ listed):
        print("Not in the manual:" if name in failed else "In the manual, but not seen:", name)
    return failed == listed


async def properties_hold(real, ours, *play):
    """Whether ours breaks no property, and the runtime only those that the manual lists."""
    by_real, by_ours = await asyncio.gather(
        *(properties.broken(each, *play) for each in (real, ours))
    )
    listed = listed_under("internals.md", "The properties that the runtime breaks")
    for name in sorted(by_real ^ listed):
        # Random calls need not meet every listed case.
        print("Not in the manual:" if name in by_real else "In the manual, but not seen:", name)
    return by_real <= listed and not by_ours


async def main(arguments):
    runtime.install(arguments.env)
    play = arguments.calls, arguments.seconds, arguments.seed
    async with runtime.running(arguments.env) as real:
        as_listed = await departures_hold(*real)
        with ServedGateway() as served:
            ours = served.url, served.key
            alike = await differential.compare(real, ours, *play)
            kept = await properties_hold(real, ours, *play)
    return 0 if as_listed and alike and kept else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("env", type=lambda text: Path(text).resolve(), help="where to install")
    parser.add_argument("--calls", type=int, default=200, help="random calls, at most")
    parser.add_argument("--seconds", type=float, default=120, help="start no call after this")
    parser.add_argument("--seed", type=int, default=0)
    try:
        sys.exit(asyncio.run(main(parser.parse_args())))
    except OSError as error:
        parser.exit(2, f"cannot run the real runtime: {error}\n")
