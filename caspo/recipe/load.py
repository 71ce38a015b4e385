"""Reads a recipe and its overrides, and says plainly what is wrong with one."""

import difflib
import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError

from caspo.core.errors import CaspoError
from caspo.recipe.base import has_password
from caspo.recipe.code import downloaded, found_beside, unpacked
from caspo.recipe.methods import preset_of
from caspo.recipe.schema import Recipe
from caspo.store.backend import open_backend

Source = str | dict[str, Any]  # a name, a file or an s3:// URI; or the settings themselves
Override = str | dict[str, Any]  # KEY=VALUE, or nested settings
SHIPPED = Path(__file__).parents[1] / "recipes"
_BEFORE_METHOD = "before its method"  # the values as they were then, kept among them while layers are added
MAX_BYTES, MAX_VALUES, MAX_DEPTH = 2**18, 10_000, 20


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.yaml"))


def _nodes(root: yaml.Node) -> Iterator[yaml.Node]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, yaml.CollectionNode):
            waiting += chain.from_iterable(node.value) if isinstance(node, yaml.MappingNode) else node.value


class _Loader(yaml.BaseLoader):
    """Leaves every scalar as text for the schema to convert, so that `1e-5`, `no` and `025` mean what they say."""

    depth = 0
    critic_block: Any = None

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise yaml.YAMLError(f"it is nested more than {MAX_DEPTH} deep")
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def construct_document(self, node: Any) -> Any:
        if next(islice(_nodes(node), MAX_VALUES, None), None):
            raise yaml.YAMLError(f"with its aliases spelled out, it has more than {MAX_VALUES:,} values")
        return super().construct_document(node)

    def construct_scalar(self, node: Any) -> Any:
        return None if not node.style and node.value in ("null", "~", "") else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        names = [key.value for key, _ in node.value]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise yaml.YAMLError(f"{repeated} is set twice, in the block at line {node.start_mark.line + 1}")
        self.critic_block = next((value for key, value in node.value if key.value == "critic"), self.critic_block)
        mapping = super().construct_mapping(node, deep)
        # The schema has no types for what is passed on to an engine. A critic declares its own.
        for key, value in node.value:
            if key.value == "options" and isinstance(value, yaml.MappingNode) and node is not self.critic_block:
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


def _without_preset(values: dict[str, Any]) -> dict[str, Any]:
    """The settings that its method brings go back to what they were before it was named, or to their defaults."""
    restored = {key: value for key, value in values.items() if key != _BEFORE_METHOD}
    for group, preset in preset_of(values.get("method")).items():
        if isinstance(values.get(group), dict):
            before = values.get(_BEFORE_METHOD, {}).get(group) or {}
            restored[group] = {key: value for key, value in values[group].items() if key not in preset}
            restored[group] |= {key: before[key] for key in preset if key in before}
    return restored


def _layered(base: dict[str, Any], layer: dict[str, Any]) -> dict[str, Any]:
    """A layer that names another method brings that method's settings, under its own, in place of the last one's."""
    if layer.get("method", base.get("method")) == base.get("method"):
        return merge(base, layer)
    before = _without_preset(base)
    return merge(merge(before, preset_of(layer["method"])), layer) | {_BEFORE_METHOD: before}


def _bytes_of(source: str) -> bytes:
    if source in shipped_names():
        return (SHIPPED / f"{source}.yaml").read_bytes()
    data = None
    if source.startswith("s3://"):
        folder, _, name = source.rpartition("/")
        data = open_backend(folder).read(name)
    elif Path(source).is_file():
        with Path(source).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    if data is None:
        raise CaspoError(f"The recipe {source!r} is neither a file nor one of: {', '.join(shipped_names())}.")
    if len(data) > MAX_BYTES:
        raise CaspoError(f"{source} is over a recipe's limit of {MAX_BYTES // 1024} KiB. Problems go in data.train.")
    return data


def _read(source: Source, of_model: dict[str, Any], within: tuple[str, ...] = ()) -> dict[str, Any]:
    if source in within:
        raise CaspoError(f"The recipe {source} extends itself. Remove one `extends`.")
    if isinstance(source, dict):
        values, source = dict(source), "run"
    else:
        values = _parse(_bytes_of(source), source)
    if not isinstance(values, dict):
        raise CaspoError(f"{source} is not a recipe: it should hold `key: value` lines, such as `extends: demo`.")
    values = found_beside(source, unpacked(values))
    inherited: dict[str, Any] = {}
    if parent := values.pop("extends", None):
        folder, slash, _ = source.rpartition("/")
        beside = parent not in shipped_names() and not str(parent).startswith(("/", "s3://"))
        inherited = _read(f"{folder}{slash}{parent}" if beside else parent, of_model, (*within, source))
    if "model" in values:
        inherited = merge(inherited, of_model)
    stem = re.sub(r"[^\w.]", "-", re.sub(r"\.(ya?ml|json)$", "", Path(source).name))
    return _layered(inherited, values) | {"name": values.get("name") or stem}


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


def parse_override(text: Override) -> dict[str, Any]:
    if isinstance(text, dict):
        return text
    key, equals, raw = text.partition("=")
    if not equals or not key:
        raise CaspoError(f"--set {text}: write it as KEY=VALUE, such as rounds=2.")
    kind = setting_types().get(key := key.strip())
    value: Any = raw
    if "engine.options." in key:
        value = _typed(_parse(raw, f"--set {key}"))
    elif kind == str | None:
        value = None if raw == "null" else raw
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
    shown = isinstance(first["input"], str) and not key.endswith("url") and not has_password(first["input"])
    subject = f"{key}: " if key else ""
    value = f" (it is {json.dumps(first['input'][:80], ensure_ascii=False)})" if shown else ""
    return f"{subject}{', or '.join(reasons)}{value}."


def build_recipe(values: dict[str, Any], overrides: Sequence[Override], where: str) -> Recipe:
    changes = [parse_override(override) for override in overrides]
    # The method goes first, so that no other override is lost to its settings.
    for change in sorted(changes, key=lambda change: "method" not in change):
        values = _layered(values, change)
    values = downloaded({key: value for key, value in values.items() if key != _BEFORE_METHOD})
    try:
        return Recipe.model_validate(values)
    except ValidationError as error:
        raise CaspoError(f"{where}: {_explain(error)}") from None


def load_recipe(source: Source, overrides: Sequence[Override] = (), of_model: dict[str, Any] | None = None) -> Recipe:
    """`source` is a shipped name, a file or an s3:// URI. Overrides are KEY=VALUE.

    The layer that names the model brings the settings `of_model` with it, under its own.
    """
    values = _read(source, of_model or {})
    if any("model" in parse_override(override) for override in overrides):
        values = merge(values, of_model or {})
    return build_recipe(values, overrides, f"Recipe {source}" if isinstance(source, str) else "The recipe")
