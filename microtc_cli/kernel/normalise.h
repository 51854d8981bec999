// Normalising a text: folding its characters, replacing its items, and squeezing repeats.
#pragma once

#include <array>
#include <functional>

#include "marks.h"

// The text options, as tables that Python fills.
struct Normaliser {
    // Among the replacements, this says that the characters of an item stay.
    static constexpr uint32_t KEEP = 0;

    const CodeTable& shape_table;
    const CodeTable& fold_table;       // a character's normal form, or SPACE or DROP
    const CodeTable& item_fold_table;  // the same inside an item that stays, with its punctuation
    std::array<uint32_t, N_BYTE_VALUES> replacements;  // by mark: a code, or KEEP
    std::array<bool, N_BYTE_VALUES> is_word_shape;     // by shape: whether words are made of it
    bool squeeze_repeats;
};

// A text after normalising.
struct NormalisedText {
    Buffer<uint32_t> codes;
    bool traced = false;            // whether positions are recorded, to explain a prediction
    std::vector<uint32_t> origins;  // if traced: each code's index in the original text

    // Keeps the first so many codes, with their origins.
    void finish_at(size_t n_codes) {
        codes.finish_at(n_codes);
        if (traced) {
            origins.resize(n_codes);
        }
    }
};

// Folds each character, replaces the items that `marks` shows, and collapses runs of spaces.
template <class Char>
NormalisedText fold_and_replace(const Char* source, size_t length, std::string_view marks,
                                const Normaliser& options, bool traced) {
    NormalisedText text;
    text.traced = traced;
    text.codes.reserve(length + 1);
    if (traced) {
        text.origins.resize(length + 1);
    }

    const auto shape_of = options.shape_table.reader();
    const auto fold = options.fold_table.reader();
    const auto fold_in_item = options.item_fold_table.reader();
    const bool all_visible = marks.size() == length;  // an invisible character has no mark
    uint32_t* codes = text.codes.data();
    size_t n_codes = 0;
    size_t n_marks_read = 0;
    uint32_t previous = 0;

    for (size_t i = 0; i < length; ++i) {
        if (!all_visible && shape_of(source[i]) == INVISIBLE) {
            continue;
        }
        require(n_marks_read < marks.size(), "the marks do not belong to the text");
        const uint8_t mark = marks[n_marks_read];
        ++n_marks_read;

        uint32_t code = mark < IN_ITEM ? fold(source[i]) : options.replacements[mark];
        if (code == Normaliser::KEEP) {
            code = fold_in_item(source[i]);
        }
        if (code == DROP) {
            continue;
        }
        if (UNLIKELY(code == BREAK)) {
            const bool is_blank_post =
                n_codes > 1 && codes[n_codes - 2] == BREAK && previous == SPACE;
            if (is_blank_post) {
                --n_codes;  // takes back its space, which would be a token
            }
        }

        // Without a branch: a second space is written too, and the next code replaces it.
        codes[n_codes] = code;
        if (traced) {
            text.origins[n_codes] = i;
        }
        n_codes += (code != SPACE) | (previous != SPACE);
        previous = code;
    }
    text.finish_at(n_codes);
    return text;
}

// Drops each grapheme that repeats the one before it, in place: "sooo" becomes "so".
inline void squeeze_repeats(NormalisedText& text, const CodeTable& shape_table) {
    GraphemeScanner graphemes;
    const auto shape_of = shape_table.reader();
    uint32_t* codes = text.codes.data();
    const size_t n_codes = text.codes.size();
    const bool traced = text.traced;
    size_t n_kept = 0;
    size_t start = 0;  // of the current grapheme
    size_t previous_length = 0;

    for (size_t end = 0; end <= n_codes; ++end) {
        bool continues = false;
        if (end < n_codes) {
            continues = graphemes.advance(shape_of(codes[end]));
        }
        if (continues || end == 0) {
            continue;
        }

        // A grapheme is complete. Breaks always stay, since the posts are counted by them.
        // With std::equal_to, the comparison is inlined, which beats memcmp for so few codes.
        const size_t length = end - start;
        const bool is_repeat =
            length == previous_length && codes[start] != BREAK &&
            std::equal(codes + start, codes + end, codes + n_kept - length, std::equal_to{});
        if (!is_repeat) {
            for (size_t i = start; i < end; ++i) {
                codes[n_kept] = codes[i];
                if (traced) {
                    text.origins[n_kept] = text.origins[i];
                }
                ++n_kept;
            }
        }
        start = end;
        previous_length = length;
    }
    text.finish_at(n_kept);
}
