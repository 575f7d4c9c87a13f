from cython._struct import _Struct

PASS: int
STOP: int
LINES_EACH_WAY: int
LINES: int
MARGIN: int
DECISIVE: int
PRO: int
LONG_PRO: int
SWAP_FIRST: int
SWAP_TWO: int
SWAP_FIVE: int
NOTHING: int
TWO: int
OPEN_TWO: int
THREE: int
OPEN_THREE: int
FOUR: int
OPEN_FOUR: int
FIVE: int

class Outlook(_Struct): ...
class ShapeTables(_Struct): ...
