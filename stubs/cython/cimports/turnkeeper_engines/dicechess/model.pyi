from typing import TypeAlias

from cython._struct import _Struct

Squares: TypeAlias = int
Rolls: TypeAlias = int

PAWN: int
KNIGHT: int
BISHOP: int
ROOK: int
QUEEN: int
KING: int
KINDS: int
MAX_MOVES: int
DRAW_CLOCK: int
ROLLS: int
MAX_STEPS: int
JUDGED: int
PATIENCE: int
STEP_LIMIT: int
SIDE_PLANES: int
PLANES: int
WIDTH: int
HIDDEN: int
LAST: int
ZONES: int
SCOUT_PLANES: int
SCOUT_WIDTH: int
UNIT: int
ONE: Squares
EVERYWHERE: Squares
FILE_A: Squares
RANK_1: Squares
RANK_8: Squares

class Board(_Struct): ...
class Move(_Struct): ...
class Turn(_Struct): ...
class Step(_Struct): ...
class Node(_Struct): ...
class Weights(_Struct): ...
