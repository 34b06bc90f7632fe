// How a block walks one row: its threads take whole packs in turn, and the few elements after the
// last whole pack go to the first threads, one each. A block has at least `Pack::size` threads.
#pragma once

#include "rocmkit/rocmkit.h"

namespace rk::row {

/// Spares the block reductions their reads of the other two dimensions.
RK_DEVICE void assume_flat_block() {
    const u32 height = block_size_y(), depth = block_size_z(), y = thread_y(), z = thread_z();
    __builtin_assume(height == 1);
    __builtin_assume(depth == 1);
    __builtin_assume(y == 0);
    __builtin_assume(z == 0);
}

template <u32 Bytes>
struct Unsigned {
    using Type = u32;
};

template <>
struct Unsigned<2> {
    using Type = u16;
};

/// `N` elements in fp32.
template <u32 N>
struct Floats {
    static constexpr u32 size = N;
    f32 at[N];
};

/// One of a thread's pieces of a row: `N` elements from `column` on.
template <u32 N, class Index>
struct Piece {
    Index column;

    template <class T>
    RK_DEVICE Floats<N> load(const T* row) const {
        if constexpr (N == 1) {
            return {{to_f32(row[column])}};
        } else {
            return widen(load_pack(row + column));
        }
    }

    /// Writes `value(i)` to the piece's `i`th element.
    template <class T, class Value>
    RK_DEVICE void store(T* row, Value value) const {
        if constexpr (N == 1) {
            row[column] = from_f32<T>(value(0));
        } else {
            Pack<T> pack;
#pragma unroll
            for (u32 i = 0; i < N; ++i)
                pack.at[i] = from_f32<T>(value(i));
            store_pack(row + column, pack);
        }
    }

    template <class T>
    RK_DEVICE static Floats<N> widen(Pack<T> pack) {
        Floats<N> floats;
#pragma unroll
        for (u32 i = 0; i < N; ++i)
            floats.at[i] = to_f32(pack.at[i]);
        return floats;
    }
};

/// Calls `visit(piece, values)` for this thread's pieces of a row of any length, in rising order.
/// It keeps `InFlight` loads in flight.
template <u32 InFlight, class T, class Visit>
RK_DEVICE void stream(const T* row, u64 columns, Visit visit) {
    constexpr u32 size = Pack<T>::size;
    using Whole = Piece<size, u64>;
    const u64 body = columns - columns % size;
    const u32 step = block_size_x() * size;

    u64 column = thread_x() * size;
    for (; column + (InFlight - 1) * step < body; column += InFlight * step) {
        Pack<T> packs[InFlight];
#pragma unroll
        for (u32 i = 0; i < InFlight; ++i)
            packs[i] = load_pack(row + column + i * step);
#pragma unroll
        for (u32 i = 0; i < InFlight; ++i)
            visit(Whole{column + i * step}, Whole::widen(packs[i]));
    }
    for (; column < body; column += step)
        visit(Whole{column}, Whole{column}.load(row));

    const Piece<1, u64> last{body + thread_x()};
    if (last.column < columns)
        visit(last, last.load(row));
}

/// This thread's share of a row of at most `PerThread` elements a thread, held in registers.
/// Slot `slots - 1` is for the element after the last whole pack.
template <class T, u32 PerThread>
struct Resident {
    static constexpr u32 size = Pack<T>::size;
    static constexpr u32 slots = PerThread + 1;
    f32 at[slots];

    /// Reads the row. Slots beyond its end get `padding`.
    RK_DEVICE Resident(const T* row, u32 columns, f32 padding) {
        Pack<T> filler;
#pragma unroll
        for (T& element : filler.at)
            element = from_f32<T>(padding);
        PackBits packs[PerThread / size];
#pragma unroll
        for (PackBits& pack : packs)
            pack = bit_cast<PackBits>(filler);
        Word last = bit_cast<Word>(filler.at[0]);
        each_piece(
            columns,
            [&](u32 p, auto piece) {
                packs[p] = bit_cast<PackBits>(load_pack(row + piece.column));
            },
            [&](auto piece) { last = bit_cast<Word>(row[piece.column]); });

#pragma unroll
        for (u32 p = 0; p < PerThread / size; ++p) {
            const auto pack = bit_cast<Pack<T>>(opaque(packs[p]));
#pragma unroll
            for (u32 i = 0; i < size; ++i)
                at[p * size + i] = to_f32(pack.at[i]);
        }
        at[PerThread] = to_f32(bit_cast<T>(static_cast<Word>(opaque(u32{last}))));
    }

    /// Writes `value(slot)` to the column of each slot that is within the row.
    template <class Value>
    RK_DEVICE static void store(T* row, u32 columns, Value value) {
        each_piece(
            columns,
            [&](u32 p, auto piece) {
                piece.store(row, [&](u32 i) { return value(p * size + i); });
            },
            [&](auto piece) { piece.store(row, [&](u32) { return value(PerThread); }); });
    }

  private:
    using Word = typename Unsigned<sizeof(T)>::Type;

    /// Without this the compiler moves each conversion into the branch of its load, and so waits
    /// for one load before it issues the next.
    template <class Registers>
    RK_DEVICE static Registers opaque(Registers value) {
        asm volatile("" : "+v"(value));
        return value;
    }

    template <class OnWhole, class OnLast>
    RK_DEVICE static void each_piece(u32 columns, OnWhole on_whole, OnLast on_last) {
        const u32 body = columns - columns % size;
#pragma unroll
        for (u32 p = 0; p < PerThread / size; ++p) {
            const u32 column = (p * block_size_x() + thread_x()) * size;
            if (column < body)
                on_whole(p, Piece<size, u32>{column});
        }
        if (body + thread_x() < columns)
            on_last(Piece<1, u32>{body + thread_x()});
    }
};

} // namespace rk::row
