"""A KFP task shares its variables with KFP's launcher, which has an S3 store, and perhaps an MLflow, of its own.

So a task is given ours under other names, and puts them in place once it is a process of its own.
"""

import os

ACCOUNT = "CASPO_SERVICE_ACCOUNT"  # that of the task's pod, which its Jobs get too
_PREFIX = "CASPO_OWN_"
_READ_BY_THE_LAUNCHER = ("AWS_", "MLFLOW_", "SSL_CERT_")
# A cloud role's variables stay, since the Jobs' pods get the same.
_OF_THE_LAUNCHER = (
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_PROFILE",
    "AWS_ENDPOINT_URL",
    "MLFLOW_TRACKING_",
    "MLFLOW_RUN_ID",
    "MLFLOW_WORKSPACE",
)


def in_a_task(variable: str) -> str:
    return _PREFIX + variable if variable.startswith(_READ_BY_THE_LAUNCHER) else variable


def put_ours_in_place() -> None:
    for name in [name for name in os.environ if name.startswith(_OF_THE_LAUNCHER)]:
        del os.environ[name]
    for name in [name for name in os.environ if name.startswith(_PREFIX)]:
        os.environ[name.removeprefix(_PREFIX)] = os.environ.pop(name)
