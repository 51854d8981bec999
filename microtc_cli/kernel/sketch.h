// A few hashes that stand for an author's text, so that copies of it can be found.
#pragma once

#include "characters.h"
#include "hashing.h"

// Of each post as a whole, and of half of its runs of `run` letters. Spaces, and what `fold` drops, are no letters.
template <class Char, class Use>
void letter_runs(const Char* text, size_t size, const CodeTable& table, size_t run, Use use) {
    auto fold = table.reader();
    uint64_t whole = 0, written = 0, shift = 1, before[64] = {};
    for (size_t i = 0; i < run; ++i) shift *= KEYS[1];
    size_t letters = 0;
    for (size_t i = 0; i <= size; ++i) {
        if (i == size || text[i] == BREAK) {
            if (written) use(mix(letters ? whole : written) >> 33);
            whole = written = letters = 0;
            continue;
        }
        uint32_t code = fold(text[i]);
        if (text[i] > SPACE) written = written * KEYS[1] + text[i];
        if (code == SPACE || code == DROP) continue;
        whole = whole * KEYS[1] + code;
        before[++letters % 64] = whole;
        if (letters >= run) use(mix(whole - (letters > run ? before[(letters - run) % 64] * shift : 0)) >> 32);
    }
}

// Each author's smallest distinct hashes, ascending and below 2³¹, and how many each has.
inline std::pair<Array<uint32_t>, Array<int64_t>> sketches(const py::iterable& authors, const CodeTable& fold,
                                                           size_t run, size_t most) {
    require(run && run < 64 && most, "a sketch needs runs of 1 to 63 letters, and room");
    std::vector<uint32_t> all, own;
    std::vector<int64_t> sizes;
    for (py::handle author : authors) {
        uint32_t limit = 1u << 31;
        auto shrink = [&] {
            std::sort(own.begin(), own.end());
            own.erase(std::unique(own.begin(), own.end()), own.end());
            if (own.size() > most) limit = own[most], own.resize(most);
        };
        with_code_points(author.cast<py::str>(), [&](auto* text, size_t size) {
            letter_runs(text, size, fold, run, [&](uint32_t hash) {
                if (hash < limit) own.push_back(hash);
                if (own.size() > 2 * most) shrink();
            });
            shrink();
        });
        all.insert(all.end(), own.begin(), own.end()), sizes.push_back(own.size()), own.clear();
    }
    return {to_array(all), to_array(sizes)};
}
