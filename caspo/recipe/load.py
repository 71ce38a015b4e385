"""Reads a recipe and its overrides, and says plainly what is wrong with one."""

import difflib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError

from caspo.errors import CaspoError
from caspo.recipe.schema import Recipe

SHIPPED = Path(__file__).parents[1] / "recipes"


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.yaml"))


class _Loader(yaml.BaseLoader):
    """Leaves every scalar as text for the schema to convert, so that `1e-5`, `no` and `025` mean what they say."""

    def construct_scalar(self, node: Any) -> Any:
        return None if not node.style and node.value in ("null", "~", "") else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        names = [key.value for key, _ in node.value]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise yaml.YAMLError(f"{repeated} is set twice, in the block at line {node.start_mark.line + 1}")
        mapping = super().construct_mapping(node, deep)
        # The schema has no types for what is passed on to an engine.
        for key, value in node.value:
            if key.value == "options" and isinstance(value, yaml.MappingNode):
                mapping["options"] = _typed(mapping["options"])
        return mapping


def _typed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    return yaml.safe_load(value) if isinstance(value, str) else value


def _parse(text: bytes | str, where: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise CaspoError(f"{where} is not valid YAML: {' '.join(str(error).split())}") from None


def merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value) if both else value
    return merged


def _bytes_of(source: str) -> bytes:
    if source in shipped_names():
        return (SHIPPED / f"{source}.yaml").read_bytes()
    data = None
    if source.startswith("s3://"):
        from caspo.store.backend import open_backend

        folder, _, name = source.rpartition("/")
        data = open_backend(folder).read(name)
    elif Path(source).is_file():
        data = Path(source).read_bytes()
    if data is None:
        raise CaspoError(f"The recipe {source!r} is neither a file nor one of: {', '.join(shipped_names())}.")
    return data


def _read(source: str, within: tuple[str, ...] = ()) -> dict[str, Any]:
    if source in within:
        raise CaspoError(f"The recipe {source} extends itself. Remove one `extends`.")
    values = _parse(_bytes_of(source), source)
    if not isinstance(values, dict):
        raise CaspoError(f"{source} is not a recipe: it should hold `key: value` lines, such as `extends: demo`.")
    if parent := values.pop("extends", None):
        folder, slash, _ = source.rpartition("/")
        beside = parent not in shipped_names() and not str(parent).startswith(("/", "s3://"))
        values = merge(
            _read(f"{folder}{slash}{parent}" if beside else parent, (*within, source)),
            values | {"name": values.get("name")},
        )
    stem = re.sub(r"[^\w.]", "-", re.sub(r"\.(ya?ml|json)$", "", Path(source).name))
    return values | {"name": values.get("name") or stem}


def _inner(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_inner, get_args(annotation))), None)


def setting_types(model: type[BaseModel] = Recipe, prefix: str = "") -> dict[str, Any]:
    """Every dotted key, groups included, with its annotation."""
    found = {}
    for name, field in model.model_fields.items():
        found[prefix + name] = field.annotation
        if inner := _inner(field.annotation):
            found |= setting_types(inner, f"{prefix}{name}.")
    return found


def _override(text: str) -> dict[str, Any]:
    key, equals, raw = text.partition("=")
    if not equals or not key:
        raise CaspoError(f"--set {text}: write it as KEY=VALUE, such as rounds=2.")
    kind = setting_types().get(key := key.strip())
    value: Any = raw
    if ".options." in key:
        value = _typed(_parse(raw, f"--set {key}"))
    elif kind is not str and (raw == "null" or raw.startswith(("[", "{"))):
        value = _parse(raw, f"--set {key}")
    elif getattr(kind, "__origin__", None) is list:
        value = [item.strip() for item in raw.split(",") if item.strip()]
    for part in reversed(key.split(".")):
        value = {part: value}
    return dict(value)


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    key, known = ".".join(map(str, first["loc"])), list(setting_types())
    if first["type"] == "extra_forbidden":
        elsewhere = [name for name in known if name.endswith(f".{first['loc'][-1]}")]
        close = (
            difflib.get_close_matches(key, known, n=1, cutoff=0.8)
            or elsewhere
            or difflib.get_close_matches(key, known, n=1, cutoff=0)
        )
        return f"{key} is not a setting. Did you mean {' or '.join(close[:3])}?"
    key = max((name for name in known if f"{key}.".startswith(f"{name}.")), key=len, default=key)
    reasons = dict.fromkeys(
        each["msg"].removeprefix("Value error, ")
        for each in error.errors()
        if ".".join(map(str, each["loc"])).startswith(key)
    )
    shown = isinstance(first["input"], str) and not key.endswith("url")
    return f"{key}: {', or '.join(reasons)}" + (
        f" (it is {json.dumps(first['input'][:80], ensure_ascii=False)})." if shown else "."
    )


def build_recipe(values: dict[str, Any], overrides: Sequence[str], where: str) -> Recipe:
    for override in overrides:
        values = merge(values, _override(override))
    try:
        return Recipe.model_validate(values)
    except ValidationError as error:
        raise CaspoError(f"{where}: {_explain(error)}") from None


def load_recipe(source: str, overrides: Sequence[str] = ()) -> Recipe:
    """`source` is a shipped name, a file or an s3:// URI. Overrides are KEY=VALUE."""
    return build_recipe(_read(source), overrides, f"Recipe {source}")
