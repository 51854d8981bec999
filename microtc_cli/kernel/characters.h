// What kind of character each code point is. Python decides that, and the kernel remembers it.
#pragma once

#include <atomic>
#include <cstdlib>
#include <memory>

#include "arrays.h"
#include "compiler.h"

// A *code* is a Unicode code point, or a placeholder. These ones have a special meaning.
enum Code : uint32_t {
    DROP = 0x01,             // what a character becomes when normalising removes it
    BREAK = 0x1E,            // stands between posts (ASCII's record separator)
    SPACE = 0x20,            // what all white space becomes
    PLACEHOLDER = 0x110000,  // the first code past Unicode; each kind of item, such as URL, has one
};
constexpr uint32_t N_PLACEHOLDERS = 32;
constexpr uint32_t N_CODES = PLACEHOLDER + N_PLACEHOLDERS;

// A *shape* is a character's class, in one byte. Printable ASCII is its own shape, in lower case.
// The order matters: from MARK on, a character may continue a grapheme, and from HAPPY on, it is
// an emoji.
enum Shape : uint8_t {
    LETTER = 0x80,
    UNSPACED,  // a letter of a script that has no spaces between words
    PUNCTUATION,
    SYMBOL,
    INVISIBLE,  // a format character, such as a mark of direction
    MARK,       // a combining mark, such as an accent
    KEYCAP,     // makes an emoji of the digit before it
    JOINER,     // the zero-width joiner
    TONE,       // an emoji's skin tone
    FLAG,       // a regional indicator; two make a flag
    HAPPY,
    SAD,
    LOVE,
    FACE,
    PICTURE,
};
constexpr size_t N_BYTE_VALUES = 256;  // the length of a table that a shape or a mark indexes

// Memoises a Python function from a code to a code or a shape. The function must never give 0.
//
// Threads may share a table. They may race to fill an entry, but all write the same value.
class CodeTable {
public:
    explicit CodeTable(py::function function) : function_(std::move(function)) {
        // With calloc, the pages of scripts that never occur take no memory.
        values_.reset(static_cast<Entry*>(std::calloc(N_CODES, sizeof(Entry))));
        if (!values_) {
            throw std::bad_alloc();
        }
    }

    // Gives the table as a function, which is small enough for a loop to hold in registers.
    auto reader() const {
        const Entry* values = values_.get();
        return [this, values](uint32_t code) {
            const uint32_t value = values[code].load(std::memory_order_relaxed);
            return LIKELY(value != NOT_COMPUTED) ? value : compute(code);
        };
    }

private:
    using Entry = std::atomic<uint32_t>;
    static_assert(Entry::is_always_lock_free, "zeroed memory must be a valid entry");

    static constexpr uint32_t NOT_COMPUTED = 0;

    // Calls the Python function for a code that is met for the first time, and stores its value.
    RARELY_CALLED uint32_t compute(uint32_t code) const {
        py::gil_scoped_acquire acquire_gil;
        const uint32_t value = function_(code).cast<uint32_t>();
        require(value != NOT_COMPUTED && value < N_CODES, "a code table must give a code");
        values_[code].store(value, std::memory_order_relaxed);
        return value;
    }

    py::function function_;
    std::unique_ptr<Entry[], decltype(&std::free)> values_{nullptr, std::free};
};

// Calls `visit(code_points, length)` on a string's own memory, with the GIL released.
//
// Python keeps a string in 1, 2 or 4 bytes a character, so `visit` must take all three pointers.
template <class Visit>
void with_code_points(const py::str& text, Visit visit) {
    const void* data = PyUnicode_DATA(text.ptr());
    const size_t length = PyUnicode_GET_LENGTH(text.ptr());
    const int kind = PyUnicode_KIND(text.ptr());
    ReleaseGil release_gil;
    if (kind == PyUnicode_1BYTE_KIND) {
        visit(static_cast<const Py_UCS1*>(data), length);
    } else if (kind == PyUnicode_2BYTE_KIND) {
        visit(static_cast<const Py_UCS2*>(data), length);
    } else {
        visit(static_cast<const Py_UCS4*>(data), length);
    }
}

// Finds graphemes, the characters that a reader sees: a letter with its accents, or a whole emoji.
//
// It is a state machine over shapes, and a short form of Unicode's rules for grapheme clusters.
class GraphemeScanner {
public:
    // Reads the next shape of the text, and says whether it continues the grapheme before it.
    bool advance(uint8_t shape) {
        bool continues = false;
        if (shape >= MARK) {
            continues = continues_grapheme(shape);
            previous_continued_ = continues;
        }
        second_previous_ = previous_;
        previous_ = shape;
        return continues;
    }

private:
    // Applies the rule for a shape from MARK on.
    bool continues_grapheme(uint8_t shape) const {
        if (shape <= JOINER) {  // a mark, keycap or joiner needs anything but a space or a break
            return previous_ > SPACE;
        }
        if (shape == TONE) {  // an emoji may have a variation selector, which is a mark, before it
            return previous_ >= HAPPY || previous_ == MARK;
        }
        if (shape == FLAG) {  // regional indicators come in pairs
            return previous_ == FLAG && !previous_continued_;
        }
        return previous_ == JOINER && second_previous_ >= MARK;  // joined emoji, as in a family
    }

    uint8_t previous_ = BREAK;
    uint8_t second_previous_ = BREAK;
    bool previous_continued_ = false;  // kept up only for shapes from MARK on
};
