"""A blog search engine: which blogs are really about this topic?"""

import os

__version__ = "0.3.0"

# The model hub's client and ONNX Runtime report to their makers, unless told not to before they are imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
