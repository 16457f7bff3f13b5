"""Where long work says what it is doing."""

import logging

progress = logging.getLogger("duckmetrics.progress")
