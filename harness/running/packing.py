"""Items as bytes, laid out so that their arrays can be used where they lie.

The layout is the numbers of all arrays, then a pickle of everything else, then where that starts.
Pickle's own out-of-band buffers would cost more memory than a small array holds.
"""

import io
import pickle
from collections.abc import Sequence
from functools import partial
from mmap import mmap
from typing import Any, Literal

import cloudpickle
import numpy as np

_ALIGNMENT = 16
_FOOTER = 8
_SMALLEST_VIEW = 2**16
"""In bytes. A smaller array is quicker to copy."""


def pack(items: Sequence[Any]) -> bytes:
    return b"".join(packed_pieces(items))


def packed_pieces(items: Sequence[Any]) -> list[bytes | memoryview]:
    """What `pack` joins, with views of large arrays. A file can be written without that copy."""
    packer = _Packer(rest := io.BytesIO())
    packer.dump(items)
    return [*packer.numbers, rest.getvalue(), packer.size.to_bytes(_FOOTER)]


def unpack(packed: bytes | mmap) -> list[Any]:
    """The arrays are views of a map, which must be this job's own, or of a copy of the bytes."""
    memory = packed if isinstance(packed, mmap) else bytearray(packed)
    rest = packed[int.from_bytes(packed[-_FOOTER:]) : -_FOOTER]
    return list(_Unpacker(io.BytesIO(rest), memory).load())


class _Packer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.numbers: list[bytes | memoryview] = []
        self.size = 0

    def reducer_override(self, value: Any) -> Any:
        if type(value) is not np.ndarray or value.dtype.kind not in "biufc":
            return super().reducer_override(value)
        padding = bytes(-self.size % _ALIGNMENT)
        offset = self.size + len(padding)
        order: Literal["C", "F"] = "F" if value.flags.fnc else "C"
        if value.nbytes < _SMALLEST_VIEW:
            self.numbers.append(padding + value.tobytes(order))
        else:
            self.numbers += padding, value.ravel(order).view(np.uint8).data
        self.size = offset + value.nbytes
        # As in a pickle, an array with gaps comes back as a copy that may be written to.
        writable = value.flags.writeable or not value.flags.forc
        return _array, (value.shape, value.dtype, offset, order, writable)


class _Unpacker(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, memory: bytearray | mmap) -> None:
        super().__init__(file)
        self._memory = memory

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return partial(_array, self._memory) if found is _array else found


def _array(
    memory: bytearray | mmap,
    shape: tuple[int, ...],
    dtype: np.dtype,
    offset: int,
    order: Literal["C", "F"],
    writable: bool,
) -> np.ndarray:
    """The pickle holds all arguments but the first, which `_Unpacker` adds."""
    array: np.ndarray = np.ndarray(shape, dtype, memory, offset, order=order)
    array.setflags(write=writable)
    return array
