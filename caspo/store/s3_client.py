"""The connection to S3: what is tried again and for how long, and what the user is told about the rest."""

import math
import os
import random
import re
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import boto3
from botocore import exceptions as boto
from botocore.config import Config
from s3transfer.exceptions import RetriesExceededError, S3DownloadFailedError
from urllib3.exceptions import HTTPError

from caspo.core.errors import CaspoError, CrashError
from caspo.core.progress import say

CONNECTIONS = 10
PATIENCE_SECONDS = 300
# An endpoint that has never answered is more often misspelt than restarting.
FIRST_PATIENCE_SECONDS = 15
_BROKEN = (
    boto.ConnectionError,
    boto.HTTPClientError,
    boto.IncompleteReadError,
    boto.FlexibleChecksumError,
    HTTPError,
    RetriesExceededError,
    S3DownloadFailedError,
)
_PASSING_CODES = {"ConditionalRequestConflict", "InternalError", "NoSuchUpload", "RequestTimeout", "SlowDown"}
_KEYS = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"


def number_from_environment(name: str, default: float) -> float:
    try:
        if 0 <= (value := float(os.environ.get(name) or default)) < math.inf:
            return value
    except ValueError:
        pass
    raise CaspoError(f"{name} is {os.environ[name]!r}. Give a number, 0 or more.")


def code_of(error: boto.ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code"))


def status_of(error: boto.ClientError) -> int:
    return int(error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0))


def _may_pass(error: Exception) -> bool:
    if isinstance(error, boto.ClientError):
        return code_of(error) in _PASSING_CODES or status_of(error) in (408, 429, 500, 502, 503, 504)
    return isinstance(error, _BROKEN)


def _remedy(error: Exception) -> str:
    if isinstance(error, boto.NoCredentialsError | boto.PartialCredentialsError):
        return f"Set {_KEYS}, or AWS_PROFILE."
    if isinstance(error, boto.SSLError):
        return "If the endpoint has a private certificate authority, set AWS_CA_BUNDLE."
    if _may_pass(error):
        return "Check AWS_ENDPOINT_URL and that the service is up, then run again: finished stages are kept."
    if isinstance(error, boto.ClientError):
        if code_of(error) == "NoSuchBucket":
            return "Create the bucket, or correct its name."
        if status_of(error) in (401, 403):
            return f"Check {_KEYS}, and that they may list, read, write and delete there."
        if status_of(error) == 501:
            return "The endpoint must support multipart uploads and conditional puts (If-None-Match). Upgrade it."
    return "Check the URI, AWS_ENDPOINT_URL and AWS_DEFAULT_REGION."


class Connection:
    def __init__(self) -> None:
        self._patience = number_from_environment("CASPO_S3_PATIENCE", PATIENCE_SECONDS)
        self._has_answered = False
        config = Config(
            connect_timeout=5,
            read_timeout=min(max(self._patience, 1), 30),
            retries={"mode": "standard", "total_max_attempts": 3},
            max_pool_connections=CONNECTIONS,
            tcp_keepalive=True,
            # Many S3-compatible services refuse boto3's trailing checksums. Manifests hold a SHA-256 of each file.
            request_checksum_calculation=os.environ.get("AWS_REQUEST_CHECKSUM_CALCULATION", "when_required"),
        )
        try:
            self.client: Any = boto3.Session().client("s3", config=config)
        except (boto.BotoCoreError, ValueError) as error:
            raise CaspoError(f"S3 is not set up: {error}. Check the AWS_ variables and ~/.aws/config.") from error
        self.endpoint = re.sub(r"//[^/@]*@", "//", self.client.meta.endpoint_url)

    def patiently[Result](self, uri: str, action: Callable[[], Result]) -> Result:
        """Repeats `action` through an outage. boto3's own retries last seconds, and do not cover a broken body."""
        deadline, pause = None, 0.5
        while True:
            try:
                result = action()
            except (boto.BotoCoreError, boto.ClientError, *_BROKEN) as error:
                reason = " ".join(re.sub(r"//[^/@\s]*@", "//", str(error)).split()).rstrip(".")[:300]
                patience = self._patience if self._has_answered else min(self._patience, FIRST_PATIENCE_SECONDS)
                if deadline is None:
                    deadline = time.monotonic() + patience
                    if _may_pass(error) and patience:
                        say(f"S3 at {self.endpoint} is not answering. Trying again for {patience:g} s.")
                if not _may_pass(error) or time.monotonic() + pause > deadline:
                    self._has_answered = False  # so that reporting this failure does not wait as long again
                    kind = CrashError if _may_pass(error) else CaspoError
                    raise kind(f"{uri} at {self.endpoint}: {reason}. {_remedy(error)}") from error
                time.sleep(pause * random.SystemRandom().uniform(0.5, 1))
                pause = min(2 * pause, 10)
            else:
                self._has_answered = True
                return result


@lru_cache(maxsize=1)
def _connection(process: int, settings: frozenset[tuple[str, str]]) -> Connection:
    return Connection()


def connection() -> Connection:
    """Shared, since a client is slow to make, but never across a fork or a change of settings."""
    settings = frozenset(item for item in os.environ.items() if item[0].startswith(("AWS_", "CASPO_S3_")))
    return _connection(os.getpid(), settings)
