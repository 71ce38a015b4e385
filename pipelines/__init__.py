"""The KFP pipelines. `python -m pipelines` compiles them for an installation, and can upload them."""
