"""For tests only: what SGLang's CUDA wheel needs before its first import, on a machine with no GPU."""

import gc
import os
import sys

os.environ.setdefault("TORCHDYNAMO_DISABLE", "1")

# A server starts three processes, and these two lines take seconds off the imports of each.
gc.set_threshold(200_000)
sys.modules["sklearn"] = None  # transformers imports it if it is there, as it is for MLflow's server
