// Arrays that cross to and from numpy, and the checks on them.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <vector>

namespace py = pybind11;
using std::size_t;

// Lets other Python threads run until the end of its scope. Meanwhile, the data of an array may be
// read and written, but no Python object may be made, copied or destroyed.
using ReleaseGil = py::gil_scoped_release;

// A C-contiguous numpy array. An argument of another type or order is converted, as a copy.
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;
using IndexArray = Array<int64_t>;
using FloatArray = Array<float>;
using DoubleArray = Array<double>;

// Raises Python's ValueError with this message, unless the condition holds.
inline void require(bool condition, const char* message) {
    if (!condition) {
        throw std::invalid_argument(message);
    }
}

// Raises ValueError unless all indices are at least 0 and below `limit`.
template <class T>
void require_below(const Array<T>& indices, size_t limit, const char* message) {
    const T* values = indices.data();
    const size_t size = indices.size();
    for (size_t i = 0; i < size; ++i) {
        // Without its sign, a negative index is larger than any limit.
        require(size_t(values[i]) < limit, message);
    }
}

// Copies a vector into a new numpy array.
template <class T>
Array<T> to_array(const std::vector<T>& values) {
    return Array<T>(values.size(), values.data());
}

// Makes an array of zeros, of shape (n_rows, n_columns).
inline FloatArray zeros(size_t n_rows, size_t n_columns) {
    FloatArray array({n_rows, n_columns});
    std::fill_n(array.mutable_data(), array.size(), 0);
    return array;
}
