// Term hashes. Saved models depend on every bit of them.
//
// A sequence's hash is the sum of its elements, each times a pseudo-random key for its position. Unlike the powers of
// a polynomial hash, the keys share no structure, so long patterns such as Thue-Morse words do not collide.
#pragma once

#include <array>

#include "arrays.h"

// SplitMix64's finaliser: one-to-one, and every input bit reaches every output bit.
constexpr uint64_t mix(uint64_t value) {
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
    value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
    return value ^ (value >> 31);
}

constexpr uint64_t nth_random(uint64_t n) { return mix((n + 1) * 0x9E3779B97F4A7C15); }

constexpr auto KEYS = [] {
    std::array<uint64_t, 128> keys{};
    for (size_t place = 0; place < keys.size(); ++place) keys[place] = nth_random(place) | 1;
    return keys;
}();

inline uint64_t key(size_t place) { return place < KEYS.size() ? KEYS[place] : nth_random(place) | 1; }

// Finds the place of a hash in a list of them, by open addressing.
class TermIndex {
public:
    static constexpr uint32_t ABSENT = UINT32_MAX;

    void rebuild(const uint64_t* terms, size_t count, size_t room) {
        if (room >= INT32_MAX) throw std::bad_alloc();
        size_t spread = room < (1 << 20) ? 4 : 2;  // small tables can afford fewer collisions
        for (shift = 60; (size_t(1) << (64 - shift)) < spread * room;) --shift;
        slots = {};
        slots.grow(size_t(1) << (64 - shift), ABSENT);
        for (size_t place = 0; place < count; ++place) {  // frequent terms come first, and get their own slots
            if (place + 16 < count) prefetch(terms[place + 16]);
            slots[slot(terms, terms[place])] = place;
        }
    }
    void prefetch(uint64_t hash) const { fetch(&slots[hash >> shift]); }
    // Where the term's place is, or would go.
    size_t slot(const uint64_t* terms, uint64_t hash) const {
        size_t at = hash >> shift;
        while (slots[at] != ABSENT && terms[slots[at]] != hash) at = (at + 1) & (slots.size() - 1);
        return at;
    }
    // Asks for all that these hashes will need, so that their waits for memory overlap.
    void prefetch(const uint64_t* terms, const uint32_t* counts, const uint64_t* hashes, size_t count) const {
        for (size_t i = 0; i < count; ++i) prefetch(hashes[i]);
        for (size_t i = 0; i < count; ++i) {
            uint32_t place = slots[hashes[i] >> shift];
            place &= -uint32_t(place != ABSENT);
            fetch(terms + place), fetch(counts + place);
        }
    }
    Buffer<uint32_t> slots;

private:
    int shift = 60;
};
