// Hashes of whole lines, by which a model recognises its training authors. Saved models depend on
// every bit of them.
#pragma once

#include <utility>

#include "characters.h"
#include "hashing.h"

// Gives a line's length in UTF-8 in the upper 32 bits, and a hash of its characters in the lower.
template <class Character>
uint64_t hash_line(const Character* line, size_t length) {
    uint64_t n_bytes = length;
    uint64_t sum = 0;
    for (size_t i = 0; i < length; ++i) {
        const uint32_t code = line[i];
        n_bytes += (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        sum += code * position_key(i);
    }
    return (n_bytes << 32) | (mix(sum) >> 32);
}

// Hashes each line of a text, without the spaces and control characters around it. Also gives the
// number of BREAKs before each line. A line that no line feed or BREAK ends is left out.
inline std::pair<Array<uint64_t>, IndexArray> hash_lines(const py::str& text) {
    std::vector<uint64_t> hashes;
    std::vector<int64_t> breaks_before;
    with_code_points(text, [&](const auto* code_points, size_t length) {
        int64_t n_breaks = 0;
        size_t start = 0;
        for (size_t position = 0; position < length; ++position) {
            if (code_points[position] != '\n' && code_points[position] != BREAK) {
                continue;
            }
            size_t end = position;
            while (start < end && code_points[start] <= ' ') {
                ++start;
            }
            while (start < end && code_points[end - 1] <= ' ') {
                --end;
            }
            hashes.push_back(hash_line(code_points + start, end - start));
            breaks_before.push_back(n_breaks);
            n_breaks += code_points[position] == BREAK;
            start = position + 1;
        }
    });
    return {to_array(hashes), to_array(breaks_before)};
}
