apiVersion: v2
name: caspo
description: CASPO's pipelines for an existing Kubeflow Pipelines, with optional S3 and MLflow
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
