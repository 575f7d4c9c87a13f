from turnkeeper_engines.board.constants cimport MAX_CELLS
from turnkeeper_engines.board.row_constants cimport LINES
from turnkeeper_engines.board.rules cimport Rules
from turnkeeper_engines.board.structs cimport FreeCells


cdef class FiveInARow(Rules):
    cdef int width
    cdef int opening
    cdef bint exact  # Six in a row count for nothing.
    cdef int strides[4]  # From a cell to the next in each direction.
    cdef unsigned int* inside  # By line: the bits that are cells.
    cdef short* origins  # By line: the cell that bit 0 would be.

    cdef int placing_turns
    cdef int laid  # Stones so far in this turn.
    cdef int opening_cells[5]
    cdef bint laid_two
    cdef bint swapped
    cdef bint passed  # On the last turn.

    cdef signed char board[MAX_CELLS]
    cdef unsigned int stones[2][LINES]
    cdef FreeCells free

    # What a stone would make on each cell, brought up to date only when a search asks.
    cdef int changes
    cdef short changed[8]
    cdef unsigned short shapes[2][MAX_CELLS]
    cdef int prospects[2]
    cdef short threats[2][8]  # How many cells have each shape as their best.

    cdef void play_stone(self, int cell, int side) noexcept
    cdef void judge(self, int cell) noexcept
    cdef void swap_colours(self) noexcept
    cdef bint may_pass(self) noexcept
    cdef bint may_swap(self) noexcept
    cdef bint is_restricted(self) noexcept
    cdef bint permits(self, int cell) noexcept

    cdef void put(self, int cell, int side) noexcept
    cdef void remove(self, int cell) noexcept
    cdef void toggle(self, int cell, int side) noexcept
    cdef bint has_five(self, int side, int line) noexcept
    cdef bint made_five(self, int cell) noexcept

    cdef void refresh(self) noexcept
    cdef void reshape_line(self, int line, unsigned int bits) noexcept
    cdef bint threatens(self, int side, int shape) noexcept
    cdef int best_shape(self, int cell, int side) noexcept
    cdef int threatening(self, int* out, int own, int theirs) noexcept
