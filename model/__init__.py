"""All that sees or learns. Knows neither Redis nor Flask."""

import os

# After each step torch's idle threads would spin for milliseconds, on cores that OpenVINO and the
# other processes need. It reads this as it is imported.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
