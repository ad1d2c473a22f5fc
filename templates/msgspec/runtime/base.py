"""What the models are made of.

An annotation tells msgspec what it may take by itself, which is never more than a decoder takes.
A frame that msgspec refuses is read again by the exact `rules`.
"""

from dataclasses import dataclass
from datetime import date as date
from datetime import datetime as datetime
from functools import cache
from importlib import import_module
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Literal,
    TypeAlias,
    TypeVar,
    Union,
)
from uuid import UUID as UUID

import msgspec
from msgspec import UNSET as UNSET
from msgspec import Meta as Meta
from msgspec import UnsetType as UnsetType
from msgspec import field as field

from .faults import WireError
from .leniency import FORMER_NAMES, Leniency

T = TypeVar("T")

if TYPE_CHECKING:
    NotNull: TypeAlias = T | None
    """An optional field that refuses null. It is None only if it is absent."""
else:
    NotNull = Annotated[T, "not null"]

if TYPE_CHECKING:
    OtherKeys: TypeAlias = dict[str, Any]
    """An open object's `model_extra`, which only the rules fill."""
else:
    # No value fits, so msgspec does not take a key of that name for the attribute.
    OtherKeys = Annotated[dict[str, Any], Meta(min_length=1, max_length=0)]

Number: TypeAlias = Annotated[float, Meta(gt=-(2**53), lt=2**53)]
"""Past these bounds msgspec would round an integer, so the rules read it."""

OnlyTrue: TypeAlias = Literal[True]
OnlyFalse: TypeAlias = Literal[False]

CONSTANT: Any = msgspec.NODEFAULT
"""Marks a field that the wire requires, and that a constructor fills in."""


class _FillsConstants(msgspec.StructMeta):
    if not TYPE_CHECKING:

        def __call__(cls, /, **values):
            return super().__call__(**cls.__constants__ | values)


class WireModel(msgspec.Struct, metaclass=_FillsConstants, omit_defaults=True):
    """A frame or a part of one. Building it checks no value; `encode` does."""

    __constants__: ClassVar[dict[str, object]] = {}
    __rooted__: ClassVar[bool] = False
    """A frame whose JSON is that of its only attribute, `root`."""


class Unrecognized(dict[str, Any]):
    """A member of a union whose tag the spec does not have. Its keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in self:
            raise AttributeError(name)
        return self[name]


@dataclass(frozen=True)
class Message:
    frame: type[WireModel]
    tag: str | int | None = None
    whole_frame: bool = False
    claimed_tags: tuple[str | int, ...] = ()
    topics: tuple[str, ...] = ()


class Checked(type):
    """Stands for a type that msgspec cannot check, and makes it call the rule of that name."""

    def __instancecheck__(cls, value: object) -> bool:
        return True


def checked(name: str) -> Any:
    return Checked(name, (), {})


def tagged(*members: Any) -> Any:
    """Their union. Outside a union, msgspec would not require a class's tag."""
    config = members[0].__struct_config__
    if members[1:] or config.tag is None:
        return Union[members]  # noqa: UP007
    other = config.tag ^ 1 if isinstance(config.tag, int) else f"{config.tag}?"
    never = {"__post_init__": lambda _: exactly_one({})}
    return members[0] | msgspec.defstruct(
        "Never", [], tag_field=config.tag_field, tag=other, namespace=never
    )


def exactly_one(present: dict[str, bool]) -> None:
    if sum(present.values()) != 1:
        raise WireError(f"needs exactly one of {', '.join(present)}")


def read(name: str, value: Any, leniency: Leniency = FORMER_NAMES) -> Any:
    """A JSON value as the type of this name."""
    return _rules()[name].read(value, leniency, {})


@cache
def _rules() -> Any:
    """Imported on first use, since many streams never need them."""
    return import_module(".rules", __package__).RULES
