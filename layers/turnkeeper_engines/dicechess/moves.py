"""Micro-moves: how pieces move and what a move does to the board. Nothing here checks its input.

Dice are one integer that counts each kind in four bits, pawns lowest.
"""

import cython
from cython.cimports.turnkeeper_engines.bits import leading_zeros, lowest_bit, swap_bytes
from cython.cimports.turnkeeper_engines.dicechess.model import (
    BISHOP,
    EVERYWHERE,
    FILE_A,
    KINDS,
    KING,
    KNIGHT,
    ONE,
    PAWN,
    QUEEN,
    RANK_1,
    RANK_8,
    ROOK,
    Board,
    Move,
    Squares,
)

STEPS = cython.declare("unsigned long long[6][64]")
# The two halves of the rank, the file and the diagonals through each square.
BELOW = cython.declare("unsigned long long[64][4]")
ABOVE = cython.declare("unsigned long long[64][4]")


@cython.cfunc
def _walk(square: cython.int, files: cython.int, ranks: cython.int, steps: cython.int) -> Squares:
    stops: Squares = 0
    step: cython.int
    for step in range(1, steps + 1):
        file: cython.int = square % 8 + files * step
        rank: cython.int = square // 8 + ranks * step
        if 0 <= file < 8 and 0 <= rank < 8:
            stops |= ONE << 8 * rank + file
    return stops


def _fill_tables() -> None:
    lines = [(1, 0), (0, 1), (1, 1), (-1, 1)]
    for square in range(64):
        for line, (files, ranks) in enumerate(lines):
            ABOVE[square][line] = _walk(square, files, ranks, 7)
            BELOW[square][line] = _walk(square, -files, -ranks, 7)
        for kind, steps in (KING, lines), (KNIGHT, [(1, 2), (-1, 2), (2, 1), (-2, 1)]):
            for files, ranks in steps:
                STEPS[kind][square] |= _walk(square, files, ranks, 1)
                STEPS[kind][square] |= _walk(square, -files, -ranks, 1)
        STEPS[PAWN][square] = _walk(square, 1, 1, 1) | _walk(square, -1, 1, 1)


_fill_tables()


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def slide(square: cython.int, line: cython.int, occupied: Squares) -> Squares:
    """Obstruction difference: a subtraction fills the gap between the two nearest blockers."""
    upper: Squares = ABOVE[square][line] & occupied
    lower: Squares = ONE << (63 - leading_zeros(BELOW[square][line] & occupied | 1))
    return (ABOVE[square][line] | BELOW[square][line]) & (upper ^ (upper - lower))


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def attacks(kind: cython.int, square: cython.int, occupied: Squares) -> Squares:
    seen: Squares = STEPS[kind][square]
    if kind == ROOK or kind == QUEEN:
        seen |= slide(square, 0, occupied) | slide(square, 1, occupied)
    if kind == BISHOP or kind == QUEEN:
        seen |= slide(square, 2, occupied) | slide(square, 3, occupied)
    return seen


@cython.cfunc
@cython.exceptval(check=False)
def between(first: cython.int, second: cython.int) -> Squares:
    """The squares strictly between two that share a line."""
    low: cython.int = min(first, second)
    high: cython.int = max(first, second)
    squares: Squares = 0
    line: cython.int
    for line in range(4):
        squares |= ABOVE[low][line] & BELOW[high][line]
    return squares


@cython.cfunc
@cython.exceptval(check=False)
def spread(kind: cython.int, squares: Squares, occupied: Squares) -> Squares:
    """All that this kind attacks from any of the squares."""
    if kind == PAWN:
        return (squares & ~FILE_A) << 7 | (squares & ~(FILE_A << 7)) << 9
    seen: Squares = 0
    while squares:
        seen |= attacks(kind, lowest_bit(squares), occupied)
        squares &= squares - 1
    return seen


@cython.cfunc
@cython.exceptval(check=False)
def targets(board: cython.pointer[Board], kind: cython.int, square: cython.int) -> Squares:
    """Where our piece on `square` can go, castling aside."""
    occupied: Squares = board.ours | board.theirs
    if kind != PAWN:
        return attacks(kind, square, occupied) & ~board.ours
    pushes: Squares = ONE << square << 8 & ~occupied
    pushes |= (pushes & RANK_1 << 16) << 8 & ~occupied
    prey: Squares = board.theirs
    if board.unmoved >> square & 1:
        prey |= board.en_passant & RANK_1 << 40 & ~occupied
    return pushes | STEPS[PAWN][square] & prey


@cython.cfunc
@cython.exceptval(check=False)
def kind_on(board: cython.pointer[Board], square: cython.int) -> cython.int:
    """The kind of the piece on an occupied square."""
    kinds: cython.p_ulonglong = board.kinds
    ones: cython.int = (kinds[KNIGHT] | kinds[ROOK] | kinds[KING]) >> square & 1
    twos: cython.int = (kinds[BISHOP] | kinds[ROOK]) >> square & 1
    fours: cython.int = (kinds[QUEEN] | kinds[KING]) >> square & 1
    return ones + 2 * twos + 4 * fours


@cython.cfunc
@cython.exceptval(check=False)
def list_moves(
    board: cython.pointer[Board],
    dice: cython.int,
    origins: Squares,
    within: Squares,
    moves: cython.pointer[Move],
) -> cython.int:
    """Write the micro-moves that the dice allow from `origins` to `within`; return their number."""
    count: cython.int = 0
    becomes: cython.int
    faces: cython.int = dice
    while faces:
        kind: cython.int = lowest_bit(faces) >> 2
        faces &= ~(15 << 4 * kind)
        pieces: Squares = board.kinds[kind] & board.ours & origins
        while pieces:
            origin: cython.int = lowest_bit(pieces)
            pieces &= pieces - 1
            reach: Squares = targets(board, kind, origin)
            if kind == KING and dice >> 4 * ROOK & 15:
                reach |= castling_targets(board)
            reach &= within
            promotions: Squares = reach & RANK_8 & ~board.kinds[KING] if kind == PAWN else 0
            reach ^= promotions
            while reach:
                moves[count] = Move(origin, lowest_bit(reach), kind, kind)
                count += 1
                reach &= reach - 1
            while promotions:
                for becomes in range(KNIGHT, KING):
                    moves[count] = Move(origin, lowest_bit(promotions), kind, becomes)
                    count += 1
                promotions &= promotions - 1
    return count


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def castling_targets(board: cython.pointer[Board]) -> Squares:
    occupied: Squares = board.ours | board.theirs
    long: Squares = 0x04 if board.castling & 0x01 and not occupied & 0x0E else 0
    short: Squares = 0x40 if board.castling & 0x80 and not occupied & 0x60 else 0
    return long | short


@cython.cfunc
@cython.exceptval(check=False)
def is_castling(move: Move) -> cython.bint:
    return move.kind == KING and move.origin == 4 and (move.target == 2 or move.target == 6)


@cython.cfunc
@cython.exceptval(check=False)
def dice_for(move: Move) -> cython.int:
    return 1 << 4 * move.kind | is_castling(move) << 4 * ROOK


@cython.cfunc
@cython.exceptval(check=False)
def play(board: cython.pointer[Board], move: Move) -> cython.void:
    origin: Squares = ONE << move.origin
    target: Squares = ONE << move.target
    taken: Squares = target & board.theirs
    kind: cython.int
    board.clock += 1
    if move.kind == PAWN:
        board.clock = 0
        if move.target == move.origin + 16:
            board.en_passant |= origin << 8
        else:
            board.en_passant &= ~(origin >> 8)
            if move.target != move.origin + 8 and not taken:
                taken = target >> 8 & board.theirs
    elif move.kind == KING:
        board.castling &= ~RANK_1
        if is_castling(move):
            rook_hop: Squares = 0xA0 if move.target == 6 else 0x09
            board.kinds[ROOK] ^= rook_hop
            board.ours ^= rook_hop
    if taken:
        board.clock = 0
        board.en_passant &= ~((taken & board.kinds[PAWN]) << 8)
        board.castling &= ~RANK_8 if taken & board.kinds[KING] else EVERYWHERE
        board.theirs ^= taken
        for kind in range(KINDS):
            board.kinds[kind] &= ~taken
    board.kinds[move.kind] ^= origin
    board.kinds[move.becomes] |= target
    board.ours ^= origin | target
    board.castling &= ~(origin | target)
    board.unmoved &= ~origin


@cython.cfunc
@cython.exceptval(check=False)
def king_captured(board: cython.pointer[Board]) -> cython.bint:
    return not board.kinds[KING] & board.theirs


@cython.cfunc
@cython.exceptval(check=False)
def turn_around(board: cython.pointer[Board]) -> cython.void:
    """Show the same position from the other side."""
    kind: cython.int
    for kind in range(KINDS):
        board.kinds[kind] = swap_bytes(board.kinds[kind])
    board.ours, board.theirs = swap_bytes(board.theirs), swap_bytes(board.ours)
    board.en_passant = swap_bytes(board.en_passant)
    board.castling = swap_bytes(board.castling)
    board.unmoved = board.ours


@cython.cfunc
@cython.exceptval(check=False)
def hand_over(board: cython.pointer[Board]) -> cython.void:
    """End our turn: their en passant squares expire, and the board becomes theirs."""
    board.en_passant &= RANK_1 << 16
    turn_around(board)
