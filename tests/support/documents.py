"""Documents to import, held in memory."""

import json

from wiresmith.importer.read.documents import Notices, open_document
from wiresmith.importer.read.formats import read_source


def reader(files):
    def read(path):
        if path not in files:
            raise FileNotFoundError(2, "No such file or directory")
        content = files[path]
        if isinstance(content, bytes):
            return content
        return (content if isinstance(content, str) else json.dumps(content, indent=1)).encode()

    return read


def opened(content, file="api.yaml", others=()):
    return open_document(file, reader({file: content, **dict(others)}), Notices())


def source_of(content, others=(), **options):
    """The source, and the text of each notice."""
    notices = Notices()
    read = reader({"api.yaml": content, **dict(others)})
    return read_source("api.yaml", read, notices, **options), [each.text for each in notices]


def listed(source):
    return [(each.direction, each.name) for each in source.messages]


def tagged(tag):
    return {"type": "object", "properties": {"type": {"const": tag}}, "required": ["type"]}
