"""The base of every typed description and setting, and plain words for what fails to validate."""

from collections.abc import Mapping
from typing import Any, Self

import pydantic
from pydantic_core import ErrorDetails, PydanticCustomError

from goodbot.errors import InputError, unknown


class Model(pydantic.BaseModel):
    """Immutable, finite, and strict about keys. A field's docstring is its help."""

    model_config = pydantic.ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, content: Any) -> Any:
        if isinstance(content, Mapping) and cls.model_config["extra"] == "forbid":
            for key in content:
                if key not in cls.model_fields:
                    message = unknown("key", key, cls.model_fields)
                    raise PydanticCustomError("unknown_key", "{message}", {"message": message})
        return content

    @classmethod
    def parse(cls, content: object, source: object) -> Self:
        """Validate `content`, or raise an InputError that names `source` and the key."""
        try:
            return cls.model_validate(content)
        except pydantic.ValidationError as error:
            raise InputError(f"{source}: {_explain(_clearest(error.errors()), content)}") from None


def _clearest(errors: list[ErrorDetails]) -> ErrorDetails:
    """The first error; but where each member of a union failed, our own words over Pydantic's."""
    place = errors[0]["loc"][:-1]
    worded = ("value_error", "literal_error")
    own = (e for e in errors if e["loc"][:-1] == place and e["type"] in worded)
    return next(own, errors[0])


def _explain(error: ErrorDetails, content: Any) -> str:
    place = ""
    for part in error["loc"]:
        # Pydantic puts the chosen member of a union in the path, where the file has no such key.
        if isinstance(content, list | tuple) and isinstance(part, int):
            place += f"[{part + 1}]"
            content = content[part] if part < len(content) else None
        elif isinstance(content, Mapping) and part in content:
            place += f".{part}"
            content = content[part]
    message = error["msg"].removeprefix("Value error, ")
    context = error.get("ctx", {})
    match error["type"]:
        case "missing" if isinstance(error["loc"][-1], str):
            message = f"the key {error['loc'][-1]!r} is missing"
        case "missing":
            message = "the list is too short"
        case "union_tag_invalid":
            message = unknown("kind", context["tag"], _quoted(context["expected_tags"]))
        case "union_tag_not_found":
            message = "the key 'kind' is missing"
        case "literal_error" if isinstance(error["input"], str) and _quoted(context["expected"]):
            message = unknown("value", error["input"], _quoted(context["expected"]))
        case "model_type" | "model_attributes_type" | "dict_type":
            message = f"expected keys and values, as in {{ key = 1 }} (got {error['input']!r:.60})"
        case "tuple_type" | "list_type":
            message = f"expected a list in square brackets (got {error['input']!r:.60})"
        case "value_error" | "unknown_key":
            pass
        case _:
            message = f"{message[0].lower()}{message[1:]} (got {error['input']!r:.60})"
    return f"{place.lstrip('.')}: {message}" if place else message


def _quoted(text: str) -> list[str]:
    return text.split("'")[1::2]
