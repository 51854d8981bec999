// The marks of a text, which say where its items are: URLs, users, hashtags, numbers and emoticons.
//
// Each visible character has one *mark*, a byte. At first that is its shape. Python then runs its
// patterns over those bytes, and has each match overwritten with marks that name the kind of item.
#pragma once

#include <string>
#include <string_view>

#include "buffer.h"
#include "characters.h"

// A mark below this is a shape. From here on, it says which kind of item the character is in.
constexpr uint8_t IN_ITEM = 0xC0;

// Gives the shape of each visible character.
inline py::bytes shapes_of(const py::str& text, const CodeTable& shape_table) {
    Buffer<char> shapes;
    size_t n_shapes = 0;
    with_code_points(text, [&](const auto* code_points, size_t length) {
        shapes.reserve(length + 1);
        const auto shape_of = shape_table.reader();
        char* next = shapes.data();
        for (size_t i = 0; i < length; ++i) {
            const uint8_t shape = shape_of(code_points[i]);
            // Without a branch: an invisible shape is written too, and the next one replaces it.
            *next = shape;
            next += shape != INVISIBLE;
        }
        n_shapes = next - shapes.data();
    });
    return py::bytes(shapes.data(), n_shapes);
}

// Gives a copy of `shapes` in which each `re.Match` is overwritten with an item's marks.
//
// The first shape of a match chooses both its first mark, in `heads`, and its others, in `tails`.
inline py::bytes overwrite(const py::bytes& shapes, const py::iterable& matches,
                           std::string_view heads, std::string_view tails) {
    require(heads.size() == N_BYTE_VALUES && tails.size() == N_BYTE_VALUES,
            "each shape needs its marks");
    const py::str span_method("span");
    std::string marks;
    for (py::handle match : matches) {
        if (marks.empty()) {  // many patterns never match, and then nothing is copied
            marks = shapes;
        }
        const py::object span = match.attr(span_method)();
        const auto [start, end] = span.cast<std::pair<size_t, size_t>>();
        require(start < end && end <= marks.size(), "a match is outside the shapes");
        const uint8_t first_shape = marks[start];
        std::fill(&marks[start], &marks[end], tails[first_shape]);
        marks[start] = heads[first_shape];
    }
    return marks.empty() ? shapes : py::bytes(marks);
}
