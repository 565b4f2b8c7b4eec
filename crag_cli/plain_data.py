"""A result as the lists and dictionaries of its JSON."""

import dataclasses
from typing import Any


def as_json(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        shown = (
            (field.name, getattr(value, field.name), field.metadata.get("json")) for field in dataclasses.fields(value)
        )
        return {
            name: as_json(item)
            for name, item, when in shown
            if when != "never" and not (when == "unless-none" and item is None)
        }
    if isinstance(value, dict) or hasattr(value, "_asdict"):
        return {key: as_json(item) for key, item in (value if isinstance(value, dict) else value._asdict()).items()}
    return [as_json(item) for item in value] if isinstance(value, list | tuple) else value
