"""The study: reads a photo, reasons about it, and weighs its answers with the glance's."""

import os

# onnxruntime reports its use to Microsoft unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
