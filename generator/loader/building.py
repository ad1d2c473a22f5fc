"""Builds the model from parsed documents. It is valid only if no problem was reported."""

from collections.abc import Mapping
from dataclasses import replace

from ..model.spec import Spec
from .define.definitions import Definitions
from .define.entries import find_entries
from .define.names import check_entries
from .define.pages import PageBuilder
from .define.presets import with_preset
from .define.protocol import build_framings, build_protocol
from .read.nodes import Node
from .report import Report
from .resolve.completion import completed
from .resolve.connection import with_connection
from .resolve.conversations import with_conversations
from .resolve.frames import check_frames
from .resolve.lifecycle import with_lifecycle
from .resolve.replies import with_replies
from .resolve.structure import check_structure
from .resolve.values import check_results, check_values


def build_spec(documents: Mapping[str, Node], folder: str, report: Report) -> Spec:
    documents, presets = with_preset(documents, report)
    by_file = find_entries(documents, presets)
    types = Definitions([entry for each in by_file.values() for entry in each], report)
    protocol, node = build_protocol(documents, report)
    check_entries(types.entries, protocol.reserved, report)
    framings = build_framings(node, types)
    builder = PageBuilder(node, framings, types)
    pages = [
        builder.page(file, document, by_file[file])
        for file, document in documents.items()
        if by_file[file]
        or document["title"].text
        or document["doc"].text
        or "protocol" in document
        or document["conversations"].entries
    ]
    spec = Spec(protocol, framings, tuple(pages), folder)

    spec = completed(check_structure(spec, types), types)
    before = len(report.problems)
    check_frames(spec, types.incomplete, report)
    # A frame that does not fit its layout has no type for a reply's paths to follow.
    if len(report.problems) == before:
        spec = with_replies(spec, node, types)
    spec = with_connection(spec, node, types)
    spec = with_lifecycle(spec, node, types)
    check_values(spec, types.value_checks, report)
    if not report.problems:
        check_results(spec, report)
        spec = with_conversations(spec, documents, report)
    report.blame_the_spec()
    return replace(spec, notices=tuple(sorted(set(report.notices))))
