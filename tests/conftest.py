import os
from pathlib import Path

from tools.sandbox import enter_sandbox

enter_sandbox()

# An index fault in a kernel would take down a user's canvas, so the tests check bounds. numba's
# cache does not tell checked code from unchecked, so the tests keep one of their own.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache" / "numba"))
