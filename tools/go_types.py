"""Read struct layouts out of a 64-bit Linux Go binary.

OpenAPI does not say which fields are pointers, which are always sent, or their protobuf numbers.
The type information that Go keeps for reflection does, even in a stripped binary.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SCALARS = {1: "bool", 2: "int64", 5: "int32", 6: "int64", 8: "byte", 14: "float64", 24: "string"}
MAP, POINTER, SLICE, STRUCT = 21, 22, 23, 25
HEADER_SIZE = 48
HAS_PACKAGE = 1
HAS_TAG = 2


class Binary:
    """An ELF file as it would lie in memory, relocations applied."""

    def __init__(self, path: Path) -> None:
        file = path.read_bytes()
        (table,) = struct.unpack_from("<Q", file, 0x28)
        count, names_index = struct.unpack_from("<HH", file, 0x3C)
        headers = [struct.unpack_from("<IIQQQQ", file, table + 64 * index) for index in range(1, count)]
        names = headers[names_index - 1][4]
        self.memory = bytearray(max(address + size for _, _, _, address, _, size in headers))
        self.sections: dict[str, tuple[int, int]] = {}
        for name, _, _, address, offset, size in headers:
            self.sections[file[names + name : file.index(0, names + name)].decode()] = (address, size)
            if address:
                content = file[offset : offset + size]
                self.memory[address : address + len(content)] = content
        for target, _, value in struct.iter_unpack("<QQQ", self.section(".rela")):
            struct.pack_into("<Q", self.memory, target, value)
        self.types_base = self.sections[".data.rel.ro"][0]

    def section(self, name: str) -> bytes:
        address, size = self.sections[name]
        return bytes(self.memory[address : address + size])

    def integer(self, address: int, size: int = 8) -> int:
        return int.from_bytes(self.memory[address : address + size], "little")

    def name_and_tag(self, address: int) -> tuple[str, str]:
        name, end = self._text(address + 1)
        return name, self._text(end)[0] if self.memory[address] & HAS_TAG else ""

    def _text(self, address: int) -> tuple[str, int]:
        length = self.memory[address]
        if length & 0x80:
            address += 1
            length = length & 0x7F | self.memory[address] << 7
        end = address + 1 + length
        return self.memory[address + 1 : end].decode(), end

    def structs(self) -> Iterator[GoType]:
        """Every named struct that the program takes a pointer to."""
        for (offset,) in struct.iter_unpack("<I", self.section(".data.rel.ro.typelink")):
            linked = GoType(self, self.types_base + offset)
            if linked.kind == POINTER and linked.element.kind == STRUCT and linked.element.package:
                yield linked.element


@dataclass(frozen=True)
class GoType:
    binary: Binary
    address: int

    @property
    def kind(self) -> int:
        return self.binary.memory[self.address + 23] & 0x1F

    @property
    def name(self) -> str:
        return self._name_at(self.address + 40).rpartition(".")[2]

    @property
    def package(self) -> str:
        """The import path of a named struct, or nothing."""
        named = self.binary.memory[self.address + 20] & HAS_PACKAGE
        return self._name_at(self.address + HEADER_SIZE + 32) if named else ""

    @property
    def element(self) -> GoType:
        """What a pointer points to, or what a slice or map holds."""
        return GoType(self.binary, self.binary.integer(self.address + HEADER_SIZE + (8 if self.kind == MAP else 0)))

    def fields(self) -> Iterator[tuple[GoType, dict[str, str]]]:
        first, count = struct.unpack_from("<QQ", self.binary.memory, self.address + HEADER_SIZE + 8)
        for address in range(first, first + 24 * count, 24):
            _, tag = self.binary.name_and_tag(self.binary.integer(address))
            yield GoType(self.binary, self.binary.integer(address + 8)), dict(re.findall(r'(\w+):"([^"]*)"', tag))

    def _name_at(self, address: int) -> str:
        return self.binary.name_and_tag(self.binary.types_base + self.binary.integer(address, 4))[0]
