"""The one release of jsPsych that the page runs on. It is fetched once, and then kept."""

import base64
import hashlib
import io
import shutil
import subprocess
import tarfile
import tempfile
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from stimuli.io.errors import InputError
from stimuli.io.writing import write_atomically

VERSION = "8.3.0"
INTEGRITY = "sha384-PPMNzYQfqrWFhrOxhpwxXmKK+LDH//fBCLsvA/JIRHOfiuOcZ2j8wJhqo87V4R4B"
_SCRIPT = "dist/index.browser.min.js"
_PACKAGE = f"jspsych-{VERSION}.tgz"
CDN = f"https://unpkg.com/jspsych@{VERSION}/{_SCRIPT}"
DOWNLOAD = f"https://registry.npmjs.org/jspsych/-/{_PACKAGE}"
_PATIENCE_SECONDS = 120
_CREDIT = f"/*! jsPsych {VERSION}, by Joshua de Leeuw and others. MIT licence. */\n"


def bundled() -> bytes:
    """With its credit, and without its last line, which points a debugger to the CDN."""
    return _CREDIT.encode() + published().partition(b"//# sourceMappingURL=")[0]


def published() -> bytes:
    """The script as it was published. No code of the package is run to get it."""
    from platformdirs import user_cache_path

    kept = user_cache_path("cogmodel", ensure_exists=True) / _PACKAGE
    if kept.is_file() and (script := _script_in(kept.read_bytes())):
        return script
    remedy = f"Connect to the internet and export again, or save {DOWNLOAD} as {kept}."
    try:
        package = _fetch()
    except (OSError, HTTPException, subprocess.SubprocessError):
        raise InputError(f"jsPsych could not be fetched for the page. {remedy}") from None
    if not (script := _script_in(package)):
        raise InputError(f"what was fetched for the page is not jsPsych {VERSION}. {remedy}")
    write_atomically(kept, package)
    return script


def _fetch() -> bytes:
    """Where there is npm, it knows the institution's mirror and proxy."""
    if not (npm := shutil.which("npm")):
        with urlopen(DOWNLOAD, timeout=_PATIENCE_SECONDS) as response:
            return response.read()
    with tempfile.TemporaryDirectory() as folder:
        command = [npm, "pack", f"jspsych@{VERSION}", "--ignore-scripts", "--prefer-offline"]
        subprocess.run(
            command, cwd=folder, capture_output=True, check=True, timeout=_PATIENCE_SECONDS
        )
        return Path(folder, _PACKAGE).read_bytes()


def _script_in(package: bytes) -> bytes | None:
    """None unless the package holds the script with the pinned hash."""
    try:
        with tarfile.open(fileobj=io.BytesIO(package)) as packed:
            file = packed.extractfile(f"package/{_SCRIPT}")
            script = file.read() if file else b""
    except (tarfile.TarError, EOFError, KeyError):
        return None
    digest = base64.b64encode(hashlib.sha384(script).digest()).decode()
    return script if f"sha384-{digest}" == INTEGRITY else None
