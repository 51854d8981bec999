// All that the kernel uses beyond standard C++17, each with a standard form that gives the same
// results. GCC and Clang get the extensions. Define STANDARD_CPP_ONLY to try the other forms.
#pragma once

#include <cstddef>
#include <cstdint>

#if defined(__GNUC__) && !defined(STANDARD_CPP_ONLY)
#define HAS_GNU_EXTENSIONS
#endif

#ifdef __linux__
#include <sys/mman.h>
#endif
#if defined(_MSC_VER) && defined(_M_X64)
#include <xmmintrin.h>
#endif

#ifdef HAS_GNU_EXTENSIONS

// Hints that let the compiler lay out a loop for its usual path.
#define LIKELY(condition) __builtin_expect(condition, true)
#define UNLIKELY(condition) __builtin_expect(condition, false)
#define RARELY_CALLED __attribute__((noinline, cold))

// Asks the processor to start loading this address into its cache. Any address is safe.
inline void prefetch(const void* address) {
    __builtin_prefetch(address);
    asm volatile("");  // keeps the compiler from deleting a loop that only prefetches
}

// `Type` is a SIMD vector of N_LANES floats. It may be read from any array of floats.
template <std::size_t N_LANES>
struct FloatVector {
    typedef float Type __attribute__((vector_size(sizeof(float) * N_LANES), may_alias, aligned(4)));
};

// Not on Windows, where GCC does not align the stack for AVX2's registers.
#if defined(__x86_64__) && !defined(_WIN32)
// Compiles a function for AVX2. `flatten` inlines all that it calls, so that all of it gains.
#define COMPILED_FOR_AVX2 __attribute__((target("avx2"), flatten))

// Tells whether this processor can run such a function.
inline bool has_avx2() { return __builtin_cpu_supports("avx2"); }
#endif

#else

#define LIKELY(condition) (condition)
#define UNLIKELY(condition) (condition)
#define RARELY_CALLED

// Asks the processor to start loading this address, if the compiler has a way to ask.
inline void prefetch([[maybe_unused]] const void* address) {
#if defined(_MSC_VER) && defined(_M_X64)
    _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
#endif
}

// N_LANES floats with the arithmetic of a SIMD vector, which works lane by lane.
template <std::size_t N_LANES>
struct FloatVector {
    using Type = FloatVector;

    float lanes[N_LANES];

    float& operator[](std::size_t lane) { return lanes[lane]; }
    float operator[](std::size_t lane) const { return lanes[lane]; }

    FloatVector& operator+=(const FloatVector& other) {
        for (std::size_t lane = 0; lane < N_LANES; ++lane) {
            lanes[lane] += other.lanes[lane];
        }
        return *this;
    }

    friend FloatVector operator+(FloatVector left, const FloatVector& right) {
        return left += right;
    }

    friend FloatVector operator*(FloatVector vector, float factor) {
        for (float& lane : vector.lanes) {
            lane *= factor;
        }
        return vector;
    }

    friend FloatVector operator*(float factor, const FloatVector& vector) {
        return vector * factor;
    }
};

#endif

// Asks Linux to back a large block with huge pages, as numpy does. With small pages, random reads
// wait for the page table as long as for the data.
inline void advise_huge_pages([[maybe_unused]] void* block,
                              [[maybe_unused]] std::size_t n_bytes) {
#ifdef MADV_HUGEPAGE
    constexpr std::size_t SMALL_PAGE_BYTES = 4096;
    constexpr std::size_t HUGE_PAGE_BYTES = 2 * 1024 * 1024;
    if (n_bytes >= HUGE_PAGE_BYTES) {
        const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(block);
        const std::size_t offset_in_page = address % SMALL_PAGE_BYTES;
        void* first_page = reinterpret_cast<void*>(address - offset_in_page);
        madvise(first_page, offset_in_page + n_bytes, MADV_HUGEPAGE);
    }
#endif
}
