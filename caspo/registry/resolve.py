"""From a name in the registry to the place of its weights."""

import re
from urllib.parse import unquote, urlparse

from caspo.errors import CaspoError
from caspo.registry.client import CANDIDATE, CHAMPION, MODEL_TAG, aliases, registry, version_of


def resolve_model_uri(uri: str) -> str:
    """The folder or s3:// URI of models:/NAME@ALIAS or models:/NAME/VERSION."""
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
        version = version_of(client, name, known[alias] if alias else number)
        location = str(version.tags.get(MODEL_TAG) or client.get_model_version_download_uri(name, version.version))
    if location.startswith("file:"):
        return unquote(urlparse(location).path)
    if not location.startswith(("s3://", "/")):
        raise CaspoError(f"{uri} lies at {location}, which is not a folder or on S3. Download it and give the folder.")
    return location
