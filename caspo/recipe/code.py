"""The files of code that a recipe names: where they are found, and how they travel with it. Nothing here runs them."""

import base64
import hashlib
import zlib
from pathlib import Path, PurePosixPath

from caspo.core.errors import CaspoError
from caspo.core.plugins import read_source
from caspo.recipe.references import Values, named_files, with_files_changed
from caspo.store.backend import open_backend
from caspo.store.cache import cache_root

FILES = "files"  # in a packed recipe: the contents of each file that it names


def found_beside(recipe: str, values: Values) -> Values:
    """A relative file is looked for beside the recipe that names it, and then in the working folder."""

    def locate(file: str) -> str:
        if file.startswith(("/", "~", "s3://")):
            return file
        if recipe.startswith("s3://"):
            return f"{recipe.rpartition('/')[0]}/{PurePosixPath(file)}"
        beside = Path(recipe).parent / file
        return str(beside.resolve() if beside.is_file() or not Path(file).is_file() else Path(file).resolve())

    return with_files_changed(values, locate)


def _saved(file: str, source: bytes) -> str:
    """The folder is named after the contents, so every pod of a run gives the file the same path."""
    folder = open_backend(str(cache_root() / "code"))
    key = f"{hashlib.sha256(source).hexdigest()[:24]}/{PurePosixPath(file).name}"
    if folder.read(key) != source:
        folder.write(key, source)
    return folder.uri(key)


def downloaded(values: Values) -> Values:
    """With a local copy in place of each file on S3."""

    def download(file: str) -> str:
        if not file.startswith("s3://"):
            return file
        folder, _, name = file.rpartition("/")
        if (source := open_backend(folder).read(name)) is None:
            raise CaspoError(f"The recipe names {file}, and there is no such object. Upload the file there.")
        return _saved(file, source)

    return with_files_changed(values, download)


def packed(values: Values) -> Values:
    """With its files inside it, for a machine that lacks them. They are compressed to fit in a run's parameters."""
    files = {file: base64.b64encode(zlib.compress(read_source(file))).decode() for file in named_files(values)}
    return values | {FILES: files} if files else values


def unpacked(values: Values) -> Values:
    """Saves the files of a packed recipe on this machine, and names them there."""
    try:
        sources = {file: zlib.decompress(base64.b64decode(text)) for file, text in values.get(FILES, {}).items()}
    except (AttributeError, TypeError, ValueError, zlib.error):
        raise CaspoError(f"`{FILES}` is not a setting: `caspo submit` writes it. Remove it from the recipe.") from None
    settings = {key: value for key, value in values.items() if key != FILES}
    return with_files_changed(settings, lambda file: _saved(file, sources[file]) if file in sources else file)
