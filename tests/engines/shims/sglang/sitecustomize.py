"""For tests only: what SGLang's CUDA wheel needs before its first import, on a machine with no GPU."""

import gc
import os
import sys
from types import ModuleType

os.environ.setdefault("TORCHDYNAMO_DISABLE", "1")
# The published torchvision links to CUDA, so beside a CPU torch it has no operators to describe.
sys.modules["torchvision._meta_registrations"] = ModuleType("torchvision._meta_registrations")

# A server starts three processes, and these two lines take seconds off the imports of each.
gc.set_threshold(200_000)
sys.modules["sklearn"] = None  # transformers imports it if it is there, as it is for MLflow's server
