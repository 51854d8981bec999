// What kind of character each code point is. Python decides that; this remembers it.
#pragma once

#include <memory>
#include <string_view>

#include "arrays.h"

enum Code : uint32_t { DROP = 0x01, BREAK = 0x1E, SPACE = 0x20, PLACEHOLDER = 0x110000, CODES = PLACEHOLDER + 32 };

// Printable ASCII is its own shape. The order of the others matters: from MARK on, a character may be part of another.
enum Shape : uint8_t {
    LETTER = 0x80,
    UNSPACED,
    PUNCTUATION,
    SYMBOL,
    INVISIBLE,
    MARK,
    KEYCAP,
    JOINER,
    TONE,
    FLAG,
    HAPPY,
    SAD,
    LOVE,
    FACE,
    PICTURE,
};

// A Python function of one code point, called once for each that is met. It never gives 0.
class CodeTable {
public:
    explicit CodeTable(py::function function) : function(std::move(function)) {
        if (!values) throw std::bad_alloc();
    }
    // A copy for a loop to hold in registers. Threads may race to fill an entry, but all write the same word.
    auto reader() const {
        return [this, known = values.get()](uint32_t code) {
            uint32_t value = __atomic_load_n(known + code, __ATOMIC_RELAXED);
            return __builtin_expect(value != 0, 1) ? value : ask(code);
        };
    }

private:
    __attribute__((noinline, cold)) uint32_t ask(uint32_t code) const {
        py::gil_scoped_acquire locked;
        uint32_t value = function(code).cast<uint32_t>();
        require(value && value < CODES, "a code table must give a code");
        __atomic_store_n(&values[code], value, __ATOMIC_RELAXED);
        return value;
    }
    py::function function;
    std::unique_ptr<uint32_t[], decltype(&std::free)> values{static_cast<uint32_t*>(std::calloc(CODES, 4)), std::free};
};

// Calls `use` with a string's code points, in whichever width Python keeps them, and with the interpreter unlocked.
template <class Use>
void with_code_points(const py::str& text, Use use) {
    const void* data = PyUnicode_DATA(text.ptr());
    size_t size = PyUnicode_GET_LENGTH(text.ptr());
    int kind = PyUnicode_KIND(text.ptr());
    Unlocked unlocked;
    if (kind == PyUnicode_1BYTE_KIND) use(static_cast<const Py_UCS1*>(data), size);
    else if (kind == PyUnicode_2BYTE_KIND) use(static_cast<const Py_UCS2*>(data), size);
    else use(static_cast<const Py_UCS4*>(data), size);
}

// The shape of each visible character.
inline py::bytes shapes_of(const py::str& text, const CodeTable& table) {
    Buffer<char> shapes;
    size_t count = 0;
    with_code_points(text, [&](auto* codes, size_t size) {
        shapes.reserve(size + 1);
        auto shape_of = table.reader();
        char *start = shapes.data(), *next = start;
        for (size_t i = 0; i < size; ++i) {
            uint8_t shape = shape_of(codes[i]);
            *next = shape;
            next += shape != INVISIBLE;
        }
        count = next - start;
    });
    return py::bytes(shapes.data(), count);
}

// Overwrites each match with a mark for its first shape and another for the rest. Both depend on that first shape.
inline py::bytes overwrite(const py::bytes& shapes, const py::iterable& matches, std::string_view heads,
                           std::string_view tails) {
    require(heads.size() == 256 && tails.size() == 256, "each shape needs its marks");
    std::string marks;
    py::str span("span");
    for (py::handle match : matches) {
        if (marks.empty()) marks = shapes;
        auto [start, end] = py::reinterpret_borrow<py::object>(match).attr(span)().cast<std::pair<size_t, size_t>>();
        require(start < end && end <= marks.size(), "a match is outside the shapes");
        uint8_t first = marks[start];
        std::fill(&marks[start], &marks[end], tails[first]);
        marks[start] = heads[first];
    }
    return marks.empty() ? shapes : py::bytes(marks);
}

// Told each shape in turn, says whether it belongs to the character before: a combining mark, or part of an emoji.
class Attachment {
public:
    bool operator()(uint8_t shape) {
        bool joins = false;
        if (shape >= MARK) {
            if (shape <= JOINER) joins = before > SPACE;
            else if (shape == TONE) joins = before >= HAPPY || before == MARK;
            else if (shape == FLAG) joins = before == FLAG && !flag_closed;
            else joins = before == JOINER && second_before >= MARK;
            flag_closed = joins;
        }
        second_before = before, before = shape;
        return joins;
    }

private:
    uint8_t before = BREAK, second_before = BREAK;
    bool flag_closed = false;
};
