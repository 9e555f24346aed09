"""The archive that JATOS imports: the page's files in a folder, and the study's properties."""

import io
import json
import re
import uuid
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

_PROPERTIES = "study.jas"
_WORKER_TYPES = ("GeneralMultiple", "GeneralSingle", "Jatos", "PersonalMultiple", "PersonalSingle")


def archive(files: Mapping[str, bytes], title: str, identity: uuid.UUID) -> bytes:
    """A `.jzip` with one component, which may be reloaded, and a batch that Prolific can enter."""
    folder = f"cogmodel_{identity.hex[:12]}"
    component = {
        "uuid": str(uuid.uuid5(identity, "component")),
        "title": "Experiment",
        "htmlFilePath": "index.html",
        "reloadable": True,
        "active": True,
    }
    batch = {
        "uuid": str(uuid.uuid5(identity, "batch")),
        "title": "Default",
        "active": True,
        "allowedWorkerTypes": _WORKER_TYPES,
    }
    study = {
        "uuid": str(identity),
        "title": re.sub(r"[^\w .-]", " ", title).strip()[:100] or "Study",  # JATOS refuses HTML.
        "description": "Exported by cogmodel.",
        "dirName": folder,
        "endRedirectUrl": None,  # The page follows the link itself, once all is stored.
        "componentList": [component],
        "batchList": [batch],
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr(_PROPERTIES, json.dumps({"version": "3", "data": study}, indent=1))
        for name, file in files.items():
            packed.writestr(f"{folder}/{name}", file)
    return content.getvalue()


def identity_of(path: Path) -> uuid.UUID:
    """That of the earlier archive here, so that JATOS offers an update. Else a new one."""
    unreadable = (OSError, zipfile.BadZipFile, LookupError, ValueError, TypeError)
    with suppress(*unreadable), zipfile.ZipFile(path) as packed:
        return uuid.UUID(json.loads(packed.read(_PROPERTIES))["data"]["uuid"])
    return uuid.uuid4()
