"""A spec's msgspec package beside its pydantic one, which judges it."""

import json
import warnings

import msgspec
from pydantic import BaseModel

from .specs import import_package


def with_plain_keys(text):
    """JSON text without the one key of the random specs that msgspec cannot hold."""
    return text.replace(json.dumps('say "hi"')[1:], json.dumps("say 'hi'")[1:])


class Twins:
    def __init__(self, spec, folder, wire=None):
        self.wire = wire or import_package(spec, folder / "python")
        self.structs = import_package(spec, folder / "msgspec", "msgspec")

    def read(self, direction, raw, **options):
        """The struct, or None if it is refused, once both packages have agreed."""
        model = decoded(self.wire, direction, raw, options)
        struct = decoded(self.structs, direction, raw, options)
        assert (struct is None) == (model is None), (raw, options, struct, model)
        if struct is not None:
            assert self.structs.message_type(struct) == self.wire.message_type(model)
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                assert_same(struct, model)
            text = self.structs.encode(struct)
            if options.get("strict"):
                assert decoded(self.structs, direction, text, options) == struct, text
        return struct

    def read_every_way(self, direction, text, topic=None):
        """The strict reading."""
        for raw in (text, text.encode(errors="surrogatepass")):
            self.read(direction, raw, topic=topic)
        return self.read(direction, text, topic=topic, strict=True)


def decoded(package, direction, raw, options):
    try:
        return getattr(package, f"decode_{direction}")(raw, **options)
    except package.WireError:
        return None


def assert_same(ours, theirs):
    if isinstance(theirs, BaseModel) and type(theirs).__module__.endswith(".unions"):
        assert (type(ours).__name__, ours) == ("Unrecognized", theirs.model_extra)
    elif isinstance(theirs, BaseModel):
        assert type(ours).__name__ == type(theirs).__name__
        assert {*ours.__struct_fields__} <= {*type(theirs).model_fields, "model_extra"}
        if theirs.__open__:
            assert_same(ours.model_extra, theirs.model_extra)
        for name in type(theirs).model_fields:
            if getattr(ours, name) is msgspec.UNSET:
                assert name not in theirs.model_fields_set
            else:
                assert_same(getattr(ours, name), getattr(theirs, name))
    elif isinstance(theirs, dict | list | tuple):
        assert (type(ours), len(ours)) == (type(theirs), len(theirs))
        for key in theirs if isinstance(theirs, dict) else range(len(theirs)):
            assert_same(ours[key], theirs[key])
    else:
        assert (type(ours).__name__, ours) == (type(theirs).__name__, theirs)
