"""Parameters declared once, and the tables that list methods by name.

A method is a dataclass whose fields are `Annotated[type, Param(...)]`. Widgets, validation, `--set`
and the run's record all derive from those fields.
"""

import dataclasses
import functools
import math
import pkgutil
import types
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, TypeVar

from sigsift.confinement import checked_setting
from sigsift.errors import SigSiftError

T = TypeVar("T")
_resolve = functools.cache(pkgutil.resolve_name)
_TRUTH = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


@dataclass(frozen=True)
class Param:
    """One line of help, and the inclusive range of a number."""

    help: str
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Setting:
    """A declared parameter: a bool, int, float, str or `Literal` of strings, optionally `| None`."""

    name: str
    type: type
    default: Any
    param: Param
    choices: tuple[str, ...] = ()
    optional: bool = False

    def parse(self, value: Any) -> Any:
        """The value in this setting's type, from itself or from text."""
        text = str(value).strip()
        if self.optional and (value is None or text.lower() in ("", "none")):
            return None
        try:
            return self._convert(text)
        except (KeyError, ValueError):
            raise SigSiftError(f"'{self.name}' must be {self.allowed}; got {value!r}.") from None

    def _convert(self, text: str) -> Any:
        if self.choices:
            return {choice.lower(): choice for choice in self.choices}[text.lower()]
        if self.type is bool:
            return _TRUTH[text.lower()]
        if self.type is str:
            return checked_setting(self.name, text, self.default)
        number = float(text)
        low, high = self.param.low, self.param.high
        inside = (low is None or number >= low) and (high is None or number <= high)
        if not (math.isfinite(number) and inside and self.type(number) == number):
            raise ValueError(text)
        return self.type(number)

    @property
    def allowed(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        what = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}[self.type]
        bounds = {"at least": self.param.low, "at most": self.param.high}
        limits = " and ".join(f"{word} {limit:g}" for word, limit in bounds.items() if limit is not None)
        return f"{what}, {limits}" if limits else what


@functools.cache
def settings_of(method: type) -> dict[str, Setting]:
    """The parameters that a method's dataclass declares."""
    hints = typing.get_type_hints(method, include_extras=True)
    declared = [f for f in dataclasses.fields(method) if typing.get_origin(hints[f.name]) is Annotated]
    return {f.name: _setting(f.name, f.default, *typing.get_args(hints[f.name])) for f in declared}


def _setting(name: str, default: Any, hint: Any, param: Param) -> Setting:
    optional = typing.get_origin(hint) in (types.UnionType, typing.Union)
    if optional:
        hint = typing.get_args(hint)[0]
    if typing.get_origin(hint) is Literal:
        return Setting(name, str, default, param, typing.get_args(hint), optional)
    return Setting(name, hint, default, param, (), optional)


def build(method: type[T], values: Mapping[str, Any]) -> T:
    """The method with `values` checked and converted; other parameters keep their defaults."""
    declared = settings_of(typing.cast(type, method))
    for name in values.keys() - declared.keys():
        raise SigSiftError(
            f"There is no setting '{name}' here. Choose from: {', '.join(declared) or 'none'}."
        )
    return method(**{name: declared[name].parse(value) for name, value in values.items()})


def values_of(method: object) -> dict[str, Any]:
    """Every parameter of a built method, for records and cache keys."""
    return {name: getattr(method, name) for name in settings_of(typing.cast(type, type(method)))}


@dataclass(frozen=True)
class Registry(Generic[T]):
    """Names and where each is defined, as `module:name` within `package`. Modules load on first use."""

    what: str
    package: str
    entries: Mapping[str, str]

    def check(self, name: str) -> None:
        if name not in self.entries:
            raise SigSiftError(f"There is no {self.what} '{name}'. Choose from: {', '.join(self.entries)}.")

    def __getitem__(self, name: str) -> T:
        self.check(name)
        return _resolve(f"{self.package}.{self.entries[name]}")

    @property
    def names(self) -> list[str]:
        return list(self.entries)
