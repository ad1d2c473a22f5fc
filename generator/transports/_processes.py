"""The two ends of stdio: the parent's and the child's."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, redirect_stdout, suppress

from ._base import Closed, Transport
from ._framing import Framing
from ._pipes import pipes

_GRACE_SECONDS = 2


@asynccontextmanager
async def child(
    argv: Sequence[str | os.PathLike[str]],
    framing: Framing,
    max_size: int,
    *,
    env: Mapping[str, str] | None = None,
    cwd: str | os.PathLike[str] | None = None,
    stderr: int | None = None,
    on_start: "Callable[[subprocess.Popen[bytes]], None] | None" = None,
) -> AsyncGenerator[Transport, None]:
    """Runs a program, with no shell. However the block ends, the program ends too."""
    if isinstance(argv, str) or not argv:
        raise TypeError("argv is a list of the program and its arguments")
    pipe = subprocess.PIPE
    # In a session of its own, a signal also reaches what a launcher such as npx has started.
    process = subprocess.Popen(
        argv,
        bufsize=0,
        stdin=pipe,
        stdout=pipe,
        stderr=stderr,
        env=env,
        cwd=cwd,
        start_new_session=True,
    )

    async def check_exit() -> None:
        with suppress(subprocess.TimeoutExpired):
            if status := await asyncio.to_thread(process.wait, _GRACE_SECONDS):
                raise Closed(f"{argv[0]} exited", status)

    async def watch() -> None:
        """What a failed child started may hold its stdout open, and so hide the failure."""
        while (status := process.poll()) is None:
            await asyncio.sleep(_GRACE_SECONDS / 4)
        if status:
            _signal(process, signal.SIGTERM)

    watching = asyncio.create_task(watch())
    try:
        if on_start:
            on_start(process)
        assert process.stdout and process.stdin
        async with pipes(process.stdout, process.stdin, framing, max_size) as transport:
            transport.check_peer = check_exit
            yield transport
    finally:
        watching.cancel()
        # On a thread, this goes on even if the task is cancelled again.
        await asyncio.shield(
            asyncio.get_running_loop().run_in_executor(None, _reap, process)
        )


def _reap(process: "subprocess.Popen[bytes]") -> None:
    """The end of its input asks the child to exit. Then comes SIGTERM, and then SIGKILL."""
    with suppress(subprocess.TimeoutExpired):
        process.wait(_GRACE_SECONDS)
        return
    _signal(process, signal.SIGTERM)
    if sys.platform != "win32":
        deadline = time.monotonic() + _GRACE_SECONDS
        # A launcher may obey while the program that it started does not.
        while process.poll() is None or _signal(process, 0):
            if time.monotonic() > deadline:
                _signal(process, signal.SIGKILL)
                break
            time.sleep(0.02)
    process.wait()


def _signal(process: "subprocess.Popen[bytes]", number: int) -> bool:
    """Signals the child's whole group. False if none of it is left."""
    try:
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


@asynccontextmanager
async def stdio(framing: Framing, max_size: int) -> AsyncGenerator[Transport, None]:
    """Takes stdin and stdout for frames. Other code finds stdin empty, and prints to stderr."""
    with ExitStack() as stack, open(os.devnull, "rb") as empty:
        source, sink = os.fdopen(os.dup(0), "rb", 0), os.fdopen(os.dup(1), "wb", 0)
        for number, stand_in in ((0, empty.fileno()), (1, 2)):
            original = os.dup(number)
            stack.callback(os.close, original)
            stack.callback(os.dup2, original, number)
            if sys.platform != "win32":
                stack.callback(os.set_blocking, original, os.get_blocking(original))
            os.dup2(stand_in, number)
        # What was printed, but is still in the buffer, must go to stderr too.
        stack.callback(sys.stdout.flush)
        stack.enter_context(redirect_stdout(sys.stderr))
        async with pipes(source, sink, framing, max_size) as transport:
            yield transport
