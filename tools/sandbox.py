"""Qt without a display, and Orange without the user's own settings."""

import atexit
import os
import shutil
import tempfile


def enter_sandbox() -> None:
    """Call before the QApplication is made and any widget is imported."""
    home = tempfile.mkdtemp(prefix="labelnoise-")
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"):
        os.environ[name] = home
