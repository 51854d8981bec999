// Splitting a normalised text into words and posts.
#pragma once

#include "hashing.h"
#include "normalise.h"

// The words of a text, and where its posts end.
//
// A word is a run of letters, digits and the like. Any other grapheme but a space is a word by
// itself: a comma, an emoji, a placeholder, and also a BREAK.
struct Words {
    Buffer<uint64_t> hashes;
    std::vector<uint32_t> code_breaks;  // each BREAK's index among the codes
    std::vector<uint32_t> word_breaks;  // each BREAK's index among the words
    std::vector<uint32_t> starts;       // if the text is traced: each word's first code
    std::vector<uint32_t> ends;         // and the code after its last
};

// Finds and hashes the words in one pass.
//
// The processor cannot predict where a word ends, so the loop takes no branch on that. It uses
// `&` and `|` for `&&` and `||`, and always writes the hash, but moves on only at a word's end.
// Only recording the spans needs such a branch, so TRACED compiles that as a separate loop.
template <bool TRACED>
Words split_words(const NormalisedText& text, const Normaliser& options) {
    const uint32_t* codes = text.codes.data();
    const size_t n_codes = text.codes.size();
    const auto shape_of = options.shape_table.reader();
    GraphemeScanner graphemes;

    Words words;
    words.hashes.reserve(n_codes + 1);
    uint64_t* hashes = words.hashes.data();
    size_t n_words = 0;

    // These describe the text before the current code.
    uint64_t word_hash = 0;
    size_t word_length = 0;
    bool after_letter = false;
    bool after_space = true;

    for (size_t i = 0; i < n_codes; ++i) {
        const uint32_t code = codes[i];
        const uint8_t shape = shape_of(code);
        const bool continues_grapheme = graphemes.advance(shape);
        const bool is_letter = continues_grapheme ? after_letter : options.is_word_shape[shape];
        const bool continues_word = continues_grapheme | (is_letter & after_letter);
        const bool word_has_ended = !continues_word & !after_space;

        if (TRACED && word_has_ended) {
            words.starts.push_back(i - word_length);
            words.ends.push_back(i);
        }
        hashes[n_words] = word_hash;
        n_words += word_has_ended;

        const uint64_t keep_mask = -uint64_t(continues_word);  // all ones, or 0 for a new word
        word_length &= keep_mask;
        word_hash &= keep_mask;
        word_hash += position_key(word_length) * code;
        ++word_length;
        after_letter = is_letter;
        after_space = shape == SPACE;

        if (shape == BREAK) {
            words.code_breaks.push_back(i);
            words.word_breaks.push_back(n_words);
        }
    }

    // An n-gram's hash is linear in its words. Unmixed, it would be linear in their letters too,
    // and words that swap letters would collide.
    for (size_t i = 0; i < n_words; ++i) {
        hashes[i] = mix(hashes[i]);
    }
    words.hashes.finish_at(n_words);
    return words;
}
