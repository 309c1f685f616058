"""The commands with which clients copy files, answered from memory. The disk is never touched."""

import io
import posixpath
import tarfile
from collections.abc import Awaitable, Callable, Mapping, Sequence

from fakecp.calls.connections import STDERR, STDOUT, Console

MAX_BYTES = 64 * 2**20
"""Of the files that have been copied into one container."""
TAR_FAILED = 2
COMMANDS = ("tar", "test", "cat", "find")
Files = dict[str, bytes | None]
"""By absolute path. None is a folder."""


class ContainerFiles:
    """What a container has mounted, and what has been copied into it."""

    def __init__(self, mounted: Mapping[str, bytes], copied: Files, folder: str, now: float) -> None:
        self._mounted, self._copied, self._folder, self._now = mounted, copied, folder, now

    def answer(self, command: Sequence[str]) -> Callable[[Console], Awaitable[int]] | None:
        match [word for word in command if word not in ("--no-same-permissions", "--no-same-owner")]:
            case ["test", "-d" | "-e" | "-f" as question, path]:
                is_file = self._all().get(self._absolute(path)) is not None
                holds = (question != "-f" and self._is_folder(path)) or (question != "-d" and is_file)
                return lambda console: _print(console, STDOUT, b"", int(not holds))
            case ["find"]:
                return lambda console: _print(console, STDOUT, self._listing(".", folders=True), 0)
            case ["find", path, "-type", "f"] if self._below(self._absolute(path)):
                return lambda console: _print(console, STDOUT, self._listing(path, folders=False), 0)
            case ["cat", path] if (content := self._all().get(self._absolute(path))) is not None:
                return lambda console: _print(console, STDOUT, content, 0)
            case ["tar", "cf" | "-cf", "-", path]:
                return lambda console: self._pack(console, ".", path)
            case ["tar", "cf" | "-cf", "-", "-C", folder, path]:
                return lambda console: self._pack(console, folder, path)
            case ["tar", "xf" | "-xf" | "xmf" | "-xmf", "-"]:
                return lambda console: self._unpack(console, ".")
            case ["tar", "xf" | "-xf" | "xmf" | "-xmf", "-", "-C", folder]:
                return lambda console: self._unpack(console, folder)
        return None

    def _all(self) -> Files:
        return {**self._mounted, **self._copied}

    def _below(self, root: str) -> Files:
        return {path: data for path, data in self._all().items() if f"{path}/".startswith(f"{root.rstrip('/')}/")}

    def _listing(self, given: str, *, folders: bool) -> bytes:
        root = self._absolute(given)
        paths = sorted(path for path, data in self._below(root).items() if folders or data is not None)
        named = (given if path == root else posixpath.join(given, posixpath.relpath(path, root)) for path in paths)
        return "".join(f"{name}\n" for name in named).encode(errors="surrogateescape")

    def _absolute(self, *parts: str) -> str:
        return posixpath.normpath("/" + posixpath.join(self._folder, *parts).lstrip("/"))

    def _is_folder(self, given: str) -> bool:
        """The image's own folders are unknown, but for those that nearly every image has."""
        path, files = self._absolute(given), self._all()
        if path in files:
            return files[path] is None
        usual = given.endswith("/") or path in ("/", "/tmp", self._absolute())
        return usual or any(each.startswith(f"{path}/") for each in files)

    async def _pack(self, console: Console, folder: str, given: str) -> int:
        root, packed = self._absolute(folder, given), io.BytesIO()
        if not (found := self._below(root)):
            why = "fakecp knows only the files that were mounted or copied in"
            complaint = f"tar: {given}: Cannot stat: No such file or directory ({why})\n"
            return await _print(console, STDERR, complaint.encode(), TAR_FAILED)
        with tarfile.open(fileobj=packed, mode="w") as archive:
            for path, data in sorted(({root: None} | found).items()):
                name = posixpath.normpath(posixpath.join(given, posixpath.relpath(path, root))).lstrip("/")
                member = tarfile.TarInfo(name or ".")
                member.size, member.mtime = len(data or b""), int(self._now)
                if data is None:
                    member.type, member.mode = tarfile.DIRTYPE, 0o755
                archive.addfile(member, io.BytesIO(data or b""))
        return await _print(console, STDOUT, packed.getvalue(), 0)

    async def _unpack(self, console: Console, folder: str) -> int:
        room = MAX_BYTES - sum(len(data or b"") for data in self._copied.values())
        try:
            with tarfile.open(fileobj=io.BytesIO(await _read_archive(console, room)), mode="r:") as archive:
                if odd := [each.name for each in archive if each.issparse() or not (each.isfile() or each.isdir())]:
                    raise ValueError(f"{odd[0]}: fakecp keeps only plain files and folders")
                contents = {self._absolute(folder, m.name.lstrip("/")): archive.extractfile(m) for m in archive}
                self._copied |= {path: content.read() if content else None for path, content in contents.items()}
        except (tarfile.TarError, ValueError) as error:
            return await _print(console, STDERR, f"tar: {error}\n".encode(errors="replace"), TAR_FAILED)
        return 0


async def _read_archive(console: Console, limit: int) -> bytes:
    """Up to its closing block, since a client of the older protocols cannot end its input."""
    received, header_at = bytearray(), 0
    while data := await console.read():
        received += data
        if len(received) > limit:
            raise ValueError(f"fakecp keeps {MAX_BYTES >> 20} MiB of files for a container at most")
        while len(block := bytes(received[header_at : header_at + tarfile.BLOCKSIZE])) == tarfile.BLOCKSIZE:
            if not any(block):
                return bytes(received)
            size = max(tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape").size, 0)
            header_at += tarfile.BLOCKSIZE + size + -size % tarfile.BLOCKSIZE
    return bytes(received)


async def _print(console: Console, channel: int, data: bytes, exit_code: int) -> int:
    await console.write(channel, data)
    return exit_code
