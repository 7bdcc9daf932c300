"""Opens a table that may be compressed, as a stream of its unpacked bytes."""

import bz2
import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from fer.data.table_limits import check_text_size
from fer.errors import FerError

TEXT_TABLES = (".csv", ".tsv", ".txt")
OPENERS: dict[str, Any] = {
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
}
DAMAGE = (EOFError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error, zstd.ZstdError)


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    name = path.name.lower()
    check_text_size(path, path.stat().st_size)
    with ExitStack() as stack:
        file = stack.enter_context(OPENERS.get(path.suffix.lower(), open)(path, "rb"))
        if name.endswith(".zip"):
            archive = stack.enter_context(zipfile.ZipFile(file))
            part = archive.getinfo(_only_table(path, archive.namelist()))
            check_text_size(path, part.file_size)
            try:
                file = stack.enter_context(archive.open(part))
            except RuntimeError as error:
                raise FerError(f"{path} needs a password or another unpacker. Unpack it first.") from error
        elif name.endswith(".tgz") or ".tar" in Path(name).suffixes[-2:]:
            tape = stack.enter_context(tarfile.open(fileobj=file, mode="r:"))
            for member in tape:  # before its content is unpacked on the way to the next
                check_text_size(path, member.offset_data + member.size)
            file = tape.extractfile(_only_table(path, [member.name for member in tape if member.isfile()]))
        yield file


def _only_table(path: Path, names: list[str]) -> str:
    tables = [name for name in names if name.lower().endswith(TEXT_TABLES) and Path(name).name[0] != "."]
    tables = [name for name in tables if not name.lower().endswith(".txt")] or tables  # beside a readme.txt
    if len(tables) != 1:
        raise FerError(f"{path} holds {len(tables)} text tables, not one. Unpack it first.")
    return tables[0]
