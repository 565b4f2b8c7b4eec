"""Reading the settings: configs/default.toml overlaid by the vault's .crag/config.toml, checked key by key."""

import math
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from crag_cli.bundled import bundled
from crag_cli.disk import reason
from crag_cli.errors import CragError, did_you_mean
from crag_cli.notes.encoding import NotTextError, decode
from crag_cli.settings import Blankable, Settings

CONFIG_FILE = ".crag/config.toml"


def load_settings(root: Path) -> Settings:
    defaults = tomllib.loads(bundled("configs/default.toml").read_text(encoding="utf-8"))
    settings: Settings = _section(Settings, defaults, _read(root / CONFIG_FILE), "")
    if settings.chunks.overlap * 4 > settings.chunks.size:
        raise _invalid("chunks.overlap", "at most a quarter of chunks.size", settings.chunks.overlap)
    if list(settings.energy.states) != sorted(settings.energy.states, reverse=True):
        raise _invalid("energy.states", "in falling order from optimal to critical", list(settings.energy.states))
    _check_addresses(settings)
    return settings


def _check_addresses(settings: Settings) -> None:
    """An address may hold a password, so none is repeated."""
    used = {
        "embedding": settings.embedding.backend == "openai",
        "llm": settings.llm.url,
        "enrichment": settings.enrichment.url,
    }
    for name in filter(used.get, used):
        if not getattr(settings, name).url.startswith(("http://", "https://")):
            hint = "configs/default.toml and docs/ have examples."
            raise CragError("config", f"{CONFIG_FILE}: {name}.url must be an http or https address.", hint)
    if settings.llm.url and not settings.llm.model:
        raise _invalid("llm.model", "the model's name at llm.url", "")
    if settings.enrichment.url and not (
        settings.enrichment.contact.isascii()
        and settings.enrichment.contact.isprintable()
        and settings.enrichment.contact
    ):
        raise _invalid("enrichment.contact", "your email or web address", settings.enrichment.contact)


def _read(path: Path) -> dict[str, Any]:
    try:
        text = decode(path.read_bytes()).text
        return tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise CragError("config", f"{path} can't be read: {reason(error)}.", "Check its permissions.") from error
    except (tomllib.TOMLDecodeError, NotTextError, RecursionError) as error:
        hint = "Mend that line. Text needs straight quotes, and a Windows path single ones: 'C:\\notes'."
        raise CragError("config", f"{CONFIG_FILE} is not valid TOML: {error}.", hint) from error


def _section(shape: Any, defaults: dict[str, Any], given: dict[str, Any], prefix: str) -> Any:
    for key in given:
        if key not in shape._fields:
            raise _unknown(prefix + key)
    values = {}
    for key, kind in shape.__annotations__.items():
        if not hasattr(kind, "_fields"):
            values[key] = _checked(kind, given.get(key, defaults[key]), prefix + key)
        elif isinstance(table := given.get(key, {}), dict):
            values[key] = _section(kind, defaults[key], table, f"{prefix}{key}.")
        else:
            raise _invalid(prefix + key, f"a table, written [{prefix}{key}]", table)
    return shape(**values)


def _checked(kind: Any, value: Any, key: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is list and isinstance(value, list):
        return [_checked(arguments[0], item, f"each item of {key}") for item in value]
    if origin is dict and isinstance(value, dict):
        return {name: _checked(arguments[1], item, f"{key}.{name}") for name, item in value.items()}
    if kind == Blankable:
        fits = isinstance(value, str)
    elif origin is Annotated:
        number, low, high = arguments
        fits = type(value) in (int, number) and low <= value <= high and abs(value) < 2**53
    elif origin is Literal:
        fits = value in arguments
    else:
        fits = type(value) is kind and value != ""
    if not fits:
        raise _invalid(key, describe(kind), value)
    return value


def describe(kind: Any) -> str:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind == Blankable:
        return "text"
    if origin is Annotated:
        number, low, high = arguments
        bounds = f"of {low} or more" if high == math.inf else f"from {low} to {high}"
        return f"{'a whole number' if number is int else 'a number'} {bounds}"
    if origin is Literal:
        return "one of " + ", ".join(f'"{choice}"' for choice in arguments)
    names = {
        list: 'a list, like ["a", "b"]',
        dict: "a table",
        bool: "true or false",
        str: "text that isn't empty",
    }
    return names[origin or kind]


def _keys(shape: Any = Settings, prefix: str = "") -> list[str]:
    keys = []
    for key, kind in shape.__annotations__.items():
        keys += [prefix + key, *(_keys(kind, f"{prefix}{key}.") if hasattr(kind, "_fields") else [])]
    return keys


def _unknown(key: str) -> CragError:
    misplaced = [known for known in _keys() if known.rpartition(".")[2] == key.rpartition(".")[2]]
    hint = f"Did you mean {misplaced[0]}?" if misplaced else did_you_mean(key, _keys())
    where = f"Every setting is in {bundled('configs/default.toml')}."
    return CragError("config", f"{CONFIG_FILE}: {key} is not a setting.", hint or where)


def _invalid(key: str, expected: str, value: object) -> CragError:
    message = f"{CONFIG_FILE}: {key} must be {expected}, not {value!r}."
    return CragError("config", message, "Correct it, or remove it to use the default.")
