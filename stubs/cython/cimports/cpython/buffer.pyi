# ruff: noqa: N802
from typing import Any

PyBUF_SIMPLE: int

def PyObject_GetBuffer(source: object, view: Any, flags: int) -> int: ...
def PyBuffer_Release(view: Any) -> None: ...
