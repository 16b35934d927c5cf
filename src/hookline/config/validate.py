"""Hold a value to the schema, and say what is wrong in the words of TOML.

The jsonschema package takes longer to import than a whole hook call may, and cannot name the nearest key.
"""

from collections.abc import Iterator
from typing import Any

from hookline.config.schema import Schema
from hookline.errors import nearest

Path = tuple[str | int, ...]

_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "string": ((str,), "text in quotes"),
    "boolean": ((bool,), "true or false"),
    "integer": ((int,), "a whole number"),
    "number": ((int, float), "a number"),
    "array": ((list,), "a list"),
    "object": ((dict,), "a table"),
}


def problems(value: Any, schema: Schema, path: Path = ()) -> Iterator[tuple[Path, str]]:
    forms = schema.get("anyOf", [schema])
    form = next((form for form in forms if type(value) in _TYPES[form["type"]][0]), None)
    if form is None:
        if path == ("rule",):
            yield path, "write each rule under [[rule]], with two pairs of brackets."
        else:
            yield path, f"expected {' or '.join(_TYPES[form['type']][1] for form in forms)}, not {value!r}."
    elif isinstance(value, dict):
        known = form["properties"]
        for key, inner in value.items():
            if key in known:
                yield from problems(inner, known[key], (*path, key))
            else:
                yield (*path, key), f"unknown key. {nearest(key, list(known))}"
        yield from (((*path, key), "this key is missing.") for key in form.get("required", ()) if key not in value)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from problems(item, form["items"], (*path, index))
    elif complaint := _out_of_range(value, form):
        yield path, complaint


def _out_of_range(value: Any, form: Schema) -> str:
    if "enum" in form and value not in form["enum"]:
        return f'unknown value "{value}". {nearest(value, form["enum"])}'
    if "minLength" in form and not value.strip():
        return "it is empty."
    if "minimum" in form and value < form["minimum"]:
        return f"it must be at least {form['minimum']}."
    if "exclusiveMinimum" in form and not value > form["exclusiveMinimum"]:
        return f"it must be more than {form['exclusiveMinimum']}."
    if "maximum" in form and value > form["maximum"]:
        return f"it must be at most {form['maximum']}. ({form['description']})"
    return ""
