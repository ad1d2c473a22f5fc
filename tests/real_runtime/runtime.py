"""Installs Pinecall's runtime and PostgreSQL, and runs them on loopback in a temporary folder."""

import asyncio
import base64
import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path

import aiohttp

from . import vendors

RELEASE = "pinecall-runtime==0.11.24"
START_S = 180


def install(env):
    if not (env / "bin/pinecall-runtime").exists():
        packages = ["python=3.13", "pip", "postgresql", "pgvector"]
        print(f"Installing {RELEASE} and PostgreSQL into {env}", flush=True)
        _run("micromamba", "create", "--yes", "--prefix", env, "-c", "conda-forge", *packages)
        _run(env / "bin/python", "-m", "pip", "install", RELEASE)
    # conda-forge has no BM25 extension. Only document search needs these indexes.
    migrations = env / "lib/python3.13/site-packages/pinecall_runtime/migrations"
    _edit(
        migrations / "sql/0001_schema.sql",
        lambda text: "".join(line for line in text.splitlines(True) if "USING bm25" not in line),
    )
    for file in migrations.glob("versions/20261021_000007*.py"):
        _edit(file, lambda text: text.replace("for language in LANGUAGES:", "for language in ():"))


def _edit(file, change):
    before = file.read_text("utf-8")
    if (after := change(before)) != before:
        file.write_text(after, "utf-8")


def _run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise OSError(f"{Path(command[0]).name} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def _free_ports(count):
    held = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in held]
    for each in held:
        each.close()
    return ports


@contextmanager
def _service(log, *command, **options):
    """Yields a function that waits until a condition holds, unless the process dies first."""

    async def until(ready):
        deadline = time.monotonic() + START_S
        while not await ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise OSError(f"{log.stem} did not start:\n{log.read_text('utf-8')[-3000:]}")
            await asyncio.sleep(0.2)

    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        yield until
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(15)
        process.kill()
        process.wait()


async def _start_database(stack, env, home, port):
    data = home / "postgres"
    data.mkdir()
    options = {"cwd": data}
    if os.geteuid() == 0:
        # PostgreSQL refuses to run as root.
        home.chmod(0o711)
        shutil.chown(data, "nobody")
        options["user"] = "nobody"
    password = secrets.token_hex(16)
    (secret := home / "password").write_text(password, "utf-8")
    login = ["--username=pinecall", "--auth=scram-sha-256", f"--pwfile={secret}"]
    _run(env / "bin/initdb", data, *login, "--encoding=UTF8", "--no-sync", **options)
    secret.unlink()
    server = [env / "bin/postgres", "-D", data, "-F", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
    until = stack.enter_context(_service(home / "postgres.log", *server, **options))
    url = f"postgresql://pinecall:{password}@127.0.0.1:{port}/postgres"

    async def has_vectors():
        with suppress(OSError):
            return _run(env / "bin/psql", url, "-c", "CREATE EXTENSION vector")

    await until(has_vectors)
    return url


def _providers(port):
    base = {"base_url": f"http://127.0.0.1:{port}/v1"}
    options = {"llm": base, "tts": base, "stt": base | {"use_realtime": False}}
    return {
        "defaults": {stage: {"vendor": "openai", "model": stage} for stage in options},
        "tuning": {f"{stage}/openai": {"options": each} for stage, each in options.items()},
        "voices": {"openai/en": "voice"},
        "rates": {"llm": {"input": 1, "output": 1, "as_of": "2026-01-01"}},
    }


@asynccontextmanager
async def running(env):
    """Yields the gateway's URL and key."""
    database_port, port, vendor_port = _free_ports(3)
    url = f"http://127.0.0.1:{port}"
    async with AsyncExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pinecall-")))
        stack.push_async_callback((await vendors.serve(vendor_port)).cleanup)
        # Nothing is inherited, so that no vendor's key or proxy can lead off this machine.
        settings = {
            "DATABASE_URL": await _start_database(stack, env, home, database_port),
            "HF_HUB_OFFLINE": "1",
            "HOME": str(home),
            "LIVEKIT_API_KEY": "unused",
            "LIVEKIT_API_SECRET": secrets.token_hex(32),
            "LIVEKIT_URL": f"ws://127.0.0.1:{vendor_port}",
            "PINECALL_GATEWAY_URL": url,
            "PINECALL_OPS_KEY": f"pc_ops_{secrets.token_hex(32)}",
            "PINECALL_RECORDINGS": str(home / "recordings"),
            "PINECALL_TOKEN_KEY": secrets.token_hex(32),
            "PINECALL_VAULT_KEY": base64.urlsafe_b64encode(os.urandom(32)).decode(),
            "PINECALL_WAL_SPOOL": str(home / "spool"),
        }
        program, options = env / "bin/pinecall-runtime", {"env": settings, "cwd": home}
        (home / "providers.json").write_text(json.dumps(_providers(vendor_port)), "utf-8")
        _run(program, "migrate", "up", **options)
        _run(program, "providers", "seed", "providers.json", **options)
        key = _run(program, "keys", "issue", "--env", "production", **options).splitlines()[0]
        until = stack.enter_context(_service(home / "gateway.log", program, "gateway", **options))

        async def takes_a_vendor_key():
            with suppress(aiohttp.ClientError):
                async with aiohttp.request(
                    "PUT",
                    f"{url}/v1/provider-keys/openai",
                    json={"key": "unused"},
                    headers={"Authorization": f"Bearer {key}"},
                ) as response:
                    return response.ok

        await until(takes_a_vendor_key)
        yield url, key
