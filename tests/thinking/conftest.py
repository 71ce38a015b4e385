from functools import cache

import pytest

from caspo.models.codec import Codec
from tests.thinkers import add_template


@pytest.fixture(scope="session")
def codec_of(tmp_path_factory):
    """With no weights."""
    return cache(lambda template: Codec(add_template(tmp_path_factory.mktemp(template), template)))
