// The hash of a term. Saved models depend on every bit of it.
//
// It is multilinear hashing: a sequence's hash is the sum of its elements, each times a
// pseudo-random key for its position. Unlike the powers of a polynomial hash, the keys share no
// structure, so long patterns such as Thue-Morse words do not collide.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// Scrambles a number with SplitMix64's finaliser. It is one-to-one, and every bit of the input
// reaches every bit of the output.
constexpr uint64_t mix(uint64_t value) {
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
    value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
    return value ^ (value >> 31);
}

// Gives the nth number of the SplitMix64 generator with seed 0.
constexpr uint64_t nth_random(uint64_t n) {
    constexpr uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15;  // its fractional part, in 64 bits
    return mix((n + 1) * GOLDEN_RATIO);
}

// Computes the key for a position. It is odd, so that multiplying by it loses no bit.
constexpr uint64_t compute_position_key(size_t position) { return nth_random(position) | 1; }

// The keys of the first positions, which cover every n-gram and nearly every word.
constexpr auto POSITION_KEYS = [] {
    std::array<uint64_t, 128> keys{};
    for (size_t position = 0; position < keys.size(); ++position) {
        keys[position] = compute_position_key(position);
    }
    return keys;
}();

// Gives the key for any position, from the table where it can.
inline uint64_t position_key(size_t position) {
    if (position < POSITION_KEYS.size()) {
        return POSITION_KEYS[position];
    }
    return compute_position_key(position);
}
