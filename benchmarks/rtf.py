"""RTF decisions a second against striprtf, on one core, from files on disk to text.

The files are the real texts, written with the register's cp1251 escapes and, if it is installed, by LibreOffice.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from striprtf.striprtf import rtf_to_text

from tests.stand_in.formats import as_rtf
from ua_statute_platform.sources.documents import decision_text

from .measuring import best_seconds, reference_data


def plain_text(data: bytes) -> str:
    return str(rtf_to_text(data.decode("latin-1")))


def per_second(files: list[Path], read: Callable[[bytes], str], repeats: int) -> float:
    return len(files) / best_seconds(lambda: [read(file.read_bytes()) for file in files], repeats)


def write_files(folder: Path) -> dict[str, list[Path]]:
    lines = (reference_data() / "decisions/decisions.jsonl").read_bytes().splitlines()
    for number, line in enumerate(lines):
        text = json.loads(line)["text"].rstrip("\0")
        (folder / f"{number}.escaped").write_bytes(as_rtf(text))
        (folder / f"{number}.txt").write_text(text, "utf-8-sig")
    if shutil.which("soffice"):
        command = ["soffice", f"-env:UserInstallation={folder.as_uri()}/profile", "--headless", "--convert-to"]
        command += ["rtf:Rich Text Format", *(file.name for file in folder.glob("*.txt"))]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return {"cp1251 escapes": sorted(folder.glob("*.escaped")), "LibreOffice, \\uN": sorted(folder.glob("*.rtf"))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        for form, files in write_files(Path(folder)).items():
            if not files:
                continue
            same = sum(decision_text(data) == plain_text(data) for data in map(Path.read_bytes, files))
            ours, plain = per_second(files, decision_text, repeats), per_second(files, plain_text, repeats)
            print(
                f"{form}: {ours:,.0f} decisions a second, striprtf {plain:,.0f}: {ours / plain:.1f} times; "
                f"the same text for {same} of {len(files)}"
            )


if __name__ == "__main__":
    main()
