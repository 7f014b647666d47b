"""The integration as it was last released, from this repository's history."""

from io import BytesIO
from pathlib import Path
import subprocess
import tarfile

from . import ROOT

RELEASE = "5725b3aac9752e1435c18ebbc2ab9d8109416568"


def unpack_release(config_folder: Path) -> None:
    """Write the released integration into a config folder's `custom_components`."""
    git = subprocess.run(
        ["git", "-C", ROOT, "archive", RELEASE, "custom_components/notify_tree"],
        capture_output=True,
        check=False,
    )
    if git.returncode:
        raise FileNotFoundError(
            f"Git cannot read the release. A shallow clone needs"
            f" `git fetch --unshallow`. {git.stderr.decode()}"
        )
    with tarfile.open(fileobj=BytesIO(git.stdout)) as archive:
        archive.extractall(config_folder, filter="data")
