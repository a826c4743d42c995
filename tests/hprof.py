"""Writes HPROF, for the files that no JVM at hand writes: old, huge or broken ones."""
import struct

REFERENCE, BYTE, INT, LONG = 2, 8, 10, 11
OBJECT, CLASS, NODE, NODES, MAIN = 0x1000, 0x1100, 0x1200, 0x1300, 0x1400
FIRST_NODE, NODE_BYTES = 0x10000, 24
DUMP, SEGMENT, DUMP_END = 0x0C, 0x1C, 0x2C


def u4(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}I", *numbers)


def record(tag: int, body: bytes = b"", length: int | None = None) -> bytes:
    return bytes([tag]) + u4(0, len(body) if length is None else length) + body


def node_address(index: int) -> int:
    return FIRST_NODE + index * NODE_BYTES


class Writer:
    """A program with `class Node { Node next; int number; }` and `class Main { static Object head; }`."""

    def __init__(self, id_bytes: int = 8, node_name: bytes = b"Node"):
        self.id_bytes = id_bytes
        self.names = [b"java/lang/Object", b"java/lang/Class", node_name, b"[L" + node_name + b";", b"Main", b"next",
                      b"number", b"head"]

    def ids(self, *addresses: int) -> bytes:
        return b"".join(address.to_bytes(self.id_bytes, "big") for address in addresses)

    def name(self, text: bytes) -> bytes:
        return self.ids(self.names.index(text) + 1)

    def start(self, version: bytes = b"1.0.2") -> bytes:
        names = [record(0x01, self.ids(i) + text) for i, text in enumerate(self.names, 1)]
        loads = [record(0x02, u4(i) + self.ids(address) + u4(0) + self.ids(i))
                 for i, address in enumerate([OBJECT, CLASS, NODE, NODES, MAIN], 1)]
        return b"JAVA PROFILE " + version + b"\0" + u4(self.id_bytes, 0, 0) + b"".join(names + loads)

    def klass(self, address: int, parent: int = OBJECT, statics: tuple[bytes, ...] = (),
              fields: tuple[bytes, ...] = ()) -> bytes:
        lists = [struct.pack(">H", len(items)) + b"".join(items) for items in ((), statics, fields)]
        return b"\x20" + self.ids(address) + u4(0) + self.ids(parent, 0, 0, 0, 0, 0) + u4(0) + b"".join(lists)

    def classes(self, head: int = FIRST_NODE, node_parent: int = OBJECT) -> bytes:
        statics = (self.name(b"head") + bytes([REFERENCE]) + self.ids(head),)
        fields = (self.name(b"next") + bytes([REFERENCE]), self.name(b"number") + bytes([INT]))
        return (self.klass(OBJECT, 0) + self.klass(CLASS) + self.klass(NODE, node_parent, fields=fields) +
                self.klass(NODES) + self.klass(MAIN, statics=statics))

    def node(self, address: int, next_address: int = 0, number: int = 0, klass: int = NODE) -> bytes:
        return (b"\x21" + self.ids(address) + u4(0) + self.ids(klass) + u4(self.id_bytes + 4) + self.ids(next_address) +
                u4(number))

    def chain(self, count: int) -> list[bytes]:
        return [self.node(node_address(i), node_address(i + 1) if i + 1 < count else 0, i) for i in range(count)]

    def array_head(self, address: int, length: int, element_type: int = BYTE) -> bytes:
        """The elements come next."""
        if element_type == REFERENCE:
            return b"\x22" + self.ids(address) + u4(0, length) + self.ids(NODES)
        return b"\x23" + self.ids(address) + u4(0, length) + bytes([element_type])

    def roots(self) -> bytes:
        return b"".join(b"\x05" + self.ids(address) for address in (OBJECT, CLASS, NODE, MAIN))

    def dump(self, *segments: bytes) -> bytes:
        return b"".join(record(SEGMENT, body) for body in segments) + record(DUMP_END)

    def chain_dump(self, count: int) -> bytes:
        return self.dump(self.classes(), b"".join(self.chain(count)), self.roots())
