"""The one release of jsPsych that the page runs on, from a CDN or from npm."""

import base64
import hashlib
import shutil
import subprocess
import tarfile
import tempfile
from functools import cache
from pathlib import Path

from stimuli.io.errors import InputError

VERSION = "8.3.0"
INTEGRITY = "sha384-PPMNzYQfqrWFhrOxhpwxXmKK+LDH//fBCLsvA/JIRHOfiuOcZ2j8wJhqo87V4R4B"
_SCRIPT = "dist/index.browser.min.js"
CDN = f"https://unpkg.com/jspsych@{VERSION}/{_SCRIPT}"
_PATIENCE_SECONDS = 120
_CREDIT = f"/*! jsPsych {VERSION}, by Joshua de Leeuw and others. MIT licence. */\n"


@cache
def from_npm() -> bytes:
    """The script as it was published. No code of the package is run to get it."""
    otherwise = "or export without --bundle"
    if not (npm := shutil.which("npm")):
        raise InputError(
            f"--bundle gets jsPsych with npm, which was not found. Install Node.js, {otherwise}."
        )
    with tempfile.TemporaryDirectory() as folder:
        command = [npm, "pack", f"jspsych@{VERSION}", "--ignore-scripts", "--prefer-offline"]
        try:
            subprocess.run(
                command, cwd=folder, capture_output=True, check=True, timeout=_PATIENCE_SECONDS
            )
            with tarfile.open(Path(folder, f"jspsych-{VERSION}.tgz")) as package:
                file = package.extractfile(f"package/{_SCRIPT}")
                script = file.read() if file else b""
        except (subprocess.SubprocessError, tarfile.TarError, FileNotFoundError, KeyError):
            raise InputError(
                f"npm could not get jsPsych. Run 'npm pack jspsych@{VERSION}' to see why, "
                f"{otherwise}."
            ) from None
    if f"sha384-{base64.b64encode(hashlib.sha384(script).digest()).decode()}" != INTEGRITY:
        raise InputError(
            f"npm gave another script than jsPsych {VERSION}. Check npm's registry, {otherwise}."
        )
    return script


def bundled() -> bytes:
    """With its credit, and without its last line, which points a debugger to the CDN."""
    return _CREDIT.encode() + from_npm().partition(b"//# sourceMappingURL=")[0]
