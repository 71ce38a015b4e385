from pathlib import Path

from tests.cluster import kube
from tests.cluster.conftest import NAMESPACE


def test_an_upgrade_uploads_what_changed_and_keeps_the_credentials(installed, install, kfp):
    before = kube.secret(NAMESPACE, "caspo-credentials")
    install("gpu.sharedMemory=300Mi")
    assert "300Mi" in kfp.compiled("caspo-train")
    assert len(kfp.versions("caspo-train")) == 2
    assert kube.secret(NAMESPACE, "caspo-credentials") == before


def test_data_outlives_the_release(installed, install, kfp, s3, mlflow, tmp_path):
    s3.put_object(Bucket="caspo", Key="kept", Body=b"kept")
    mlflow.create_registered_model("kept")
    direct = mlflow.create_run(mlflow.create_experiment("direct", "s3://caspo/mlflow/77")).info
    mlflow.log_text(direct.run_id, "kept", "kept.txt")
    versions = len(kfp.versions("caspo-train"))
    kube.helm(NAMESPACE, "uninstall", "caspo", "--wait", "--cascade=foreground")
    # Helm can return while a Deployment's pods are still ending.
    kube.shell(
        "kubectl",
        "wait",
        "--for=delete",
        "deployment/caspo-s3",
        "deployment/caspo-mlflow",
        "-n",
        NAMESPACE,
        "--timeout=5m",
    )
    kinds = "deployments,services,configmaps,secrets,persistentvolumeclaims,roles,clusterroles,networkpolicies"
    left = kube.shell("kubectl", "get", kinds, "-n", NAMESPACE, "-l", "app.kubernetes.io/instance=caspo", "-o", "name")
    assert sorted(left.split()) == [
        "persistentvolumeclaim/caspo-mlflow",
        "persistentvolumeclaim/caspo-s3",
        "secret/caspo-credentials",
    ]
    install("gpu.sharedMemory=300Mi")
    assert s3.get_object(Bucket="caspo", Key="kept")["Body"].read() == b"kept"
    assert mlflow.get_registered_model("kept").name == "kept"
    # A run whose files were at the store's own address, as the first release kept them, now has the server's.
    assert mlflow.get_run(direct.run_id).info.artifact_uri == f"mlflow-artifacts:/77/{direct.run_id}/artifacts"
    assert mlflow.get_experiment(direct.experiment_id).artifact_location == "mlflow-artifacts:/77"
    assert Path(type(mlflow)().download_artifacts(direct.run_id, "kept.txt", str(tmp_path))).read_text() == "kept"
    assert len(kfp.versions("caspo-train")) == versions
