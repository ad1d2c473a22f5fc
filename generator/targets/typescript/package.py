"""What makes the folder an npm package."""

import json
import re

from ...casing import ascii_words
from ...model.spec import Protocol, Spec

_SEMVER = re.compile(r"(0|[1-9][0-9]{0,14})(\.(0|[1-9][0-9]{0,14})){2}(-[A-Za-z][A-Za-z0-9-]*)?")
# Node runs no TypeScript from a package, so installing compiles it. npm links a folder and does
# not install what that depends on, so the script does.
_PREPARE = "npm install --prefix . --include=dev --ignore-scripts --no-package-lock && tsc"
_TSCONFIG = {
    "compilerOptions": {
        "strict": True,
        "target": "es2022",
        "module": "nodenext",
        "types": [],
        "skipLibCheck": True,
        "declaration": True,
        "outDir": "dist",
    },
    "include": ["*.ts"],
}


def _version(protocol: Protocol) -> str:
    """npm takes only semantic versions, and a spec's may be any text."""
    if _SEMVER.fullmatch(protocol.version):
        return protocol.version
    return f"0.0.0-v{ascii_words(protocol.version, '-')[:100]}"


def emit(spec: Spec) -> dict[str, str]:
    manifest = {
        "name": ascii_words(f"{spec.protocol.name[:100]} wire", "-"),
        "version": _version(spec.protocol),
        "type": "module",
        "sideEffects": False,
        "exports": {
            ".": "./dist/index.js",
            "./codec": "./dist/codec.js",
            "./client": "./dist/client.js",
            "./server": "./dist/server.js",
        },
        "files": ["dist"],
        "scripts": {"prepare": _PREPARE},
        "dependencies": {"zod": "^4.6.7"},
        "peerDependencies": {"ws": "^8.18.0"},
        "peerDependenciesMeta": {"ws": {"optional": True}},
        "devDependencies": {"typescript": "^5.9.3"},
    }
    return {
        "package.json": json.dumps(manifest, indent=2) + "\n",
        "tsconfig.json": json.dumps(_TSCONFIG, indent=2) + "\n",
        ".gitignore": "/dist/\n/node_modules/\n",
    }
