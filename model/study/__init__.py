"""The study: reads a photo, reasons about it, and weighs its answers with the glance's."""

import os
import sys

# Each runtime reports its use to its maker, unless it is stopped before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
