"""For tests only: what SGLang's CUDA wheel needs before its first import, on a machine with no GPU."""

import os
import sys
from types import ModuleType

os.environ.setdefault("TORCHDYNAMO_DISABLE", "1")
# The published torchvision links to CUDA, so beside a CPU torch it has no operators to describe.
sys.modules["torchvision._meta_registrations"] = ModuleType("torchvision._meta_registrations")
