"""From a name in the registry to the place of its weights."""

import re
from urllib.parse import unquote, urlparse

from caspo.core.errors import CaspoError
from caspo.models.places import weights_of
from caspo.store.mlflow.client import CANDIDATE, CHAMPION, aliases, registry, version_of


def _name_and_number(uri: str) -> tuple[str, str]:
    if not (match := re.fullmatch(r"models:/([^/@]+)(?:@([\w-]+)|/([0-9]+))/?", uri)):
        raise CaspoError(f"{uri}: give models:/NAME@ALIAS, such as @{CHAMPION}, or models:/NAME/VERSION.")
    name, alias, number = match.groups()
    with registry() as client:
        known = aliases(client, name)
    if alias and alias not in known:
        remedy = f"Run `caspo promote {name}`" if alias == CHAMPION and CANDIDATE in known else "Set it in MLflow"
        raise CaspoError(
            f"{name} has no alias {alias!r} (it has: {', '.join(sorted(known)) or 'none'}). "
            f"{remedy}, or give models:/{name}/VERSION."
        )
    return name, known[alias] if alias else number


def version_uri(uri: str) -> str:
    """The models:/NAME/VERSION that a URI stands for now."""
    return "models:/{}/{}".format(*_name_and_number(uri))


def resolve_model_uri(uri: str) -> str:
    """The folder or s3:// URI of models:/NAME@ALIAS or models:/NAME/VERSION."""
    name, number = _name_and_number(uri)
    with registry() as client:
        location = str(
            weights_of(version_of(client, name, number)) or client.get_model_version_download_uri(name, number)
        )
    if location.startswith("file:"):
        return unquote(urlparse(location).path)
    if not location.startswith(("s3://", "/")):
        raise CaspoError(f"{uri} lies at {location}, which is not a folder or on S3. Download it and give the folder.")
    return location
