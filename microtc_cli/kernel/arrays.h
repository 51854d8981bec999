// Arrays that cross to and from numpy, and the checks on them.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <vector>

namespace py = pybind11;
using std::size_t;
using Unlocked = py::gil_scoped_release;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;
using Rows = Array<int64_t>;

inline void require(bool condition, const char* message) {
    if (!condition) throw std::invalid_argument(message);
}

template <class T>
void require_below(const Array<T>& indices, size_t limit, const char* message) {
    const T* values = indices.data();
    for (py::ssize_t i = 0, size = indices.size(); i < size; ++i) require(size_t(values[i]) < limit, message);
}

// The empty statement keeps the compiler from deleting a loop that does nothing else.
inline void fetch(const void* address) {
    __builtin_prefetch(address);
    asm volatile("");
}

template <class T>
Array<T> to_array(const std::vector<T>& values) {
    return Array<T>(values.size(), values.data());
}

// Grows with realloc, which moves large blocks without holding two copies, and leaves spare room untouched.
template <class T>
class Buffer {
public:
    Buffer() = default;
    Buffer(Buffer&& other) noexcept { *this = std::move(other); }
    Buffer& operator=(Buffer&& other) noexcept {
        std::swap(items, other.items), std::swap(used, other.used), std::swap(room, other.room);
        return *this;
    }
    ~Buffer() { std::free(items); }

    size_t size() const { return used; }
    T* data() const { return items; }
    T& operator[](size_t i) const { return items[i]; }
    void reserve(size_t wanted) {
        if (wanted > room) move_to(wanted + room / 2);
    }
    void push_back(T value) {
        reserve(used + 1);
        items[used++] = value;
    }
    // Grows to this size, with new items set to `value`.
    void grow(size_t size, T value = {}) {
        reserve(size);
        if (size > used) std::fill(items + used, items + size, value), used = size;
    }
    // Keeps the first `size` items, which may have been written into reserved room, and frees the rest.
    void fit(size_t size) { move_to(size + 1), used = size; }

private:
    void move_to(size_t size) {
        void* moved = std::realloc(items, size * sizeof(T));
        if (!moved) throw std::bad_alloc();
        items = static_cast<T*>(moved), room = size;
#ifdef MADV_HUGEPAGE
        // As numpy does. With small pages, random reads wait for the page table as long as for the data.
        uintptr_t start = reinterpret_cast<uintptr_t>(moved), page = start & ~uintptr_t(4095);
        if (size * sizeof(T) >= 2 << 20)
            madvise(reinterpret_cast<void*>(page), start - page + size * sizeof(T), MADV_HUGEPAGE);
#endif
    }
    T* items = nullptr;
    size_t used = 0, room = 0;
};
