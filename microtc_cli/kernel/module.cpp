// The kernel's Python names. `_compiled.pyi` has their types and docstrings.
//
// The headers, in the order in which a text passes through them:
//
//   text      characters.h  classes of characters    marks.h    where URLs and other items are
//             normalise.h   the text options         words.h    words and posts
//             tokens.h      n-grams as hashes        sketch.h   sketches, to find copies
//             lines.h       hashes of whole lines
//   counts    counter.h     learning a vocabulary    lookup.h   counting with one
//             tally.h       one author's row         counts.h   the sparse matrix
//   weights   view.h        rows with local values   sums.h     statistics of the columns
//             entropy.h     the entropy weighting
//   models    problem.h     the training matrix      solver.h   SVM and ridge regression
//             scores.h      a linear model's scores
//
// They all build on arrays.h, buffer.h, hashing.h and term_index.h. What is not standard C++17 is
// in compiler.h.
#include "counter.h"
#include "entropy.h"
#include "lines.h"
#include "lookup.h"
#include "scores.h"
#include "sketch.h"
#include "solver.h"
#include "sums.h"

namespace {

// Releases the GIL for the whole of a call.
using WithoutGil = py::call_guard<ReleaseGil>;

// Keeps a constructor's argument alive as long as the new object, which refers to it. The first
// argument is number 1.
template <size_t ARGUMENT>
using KeepArgument = py::keep_alive<1, ARGUMENT + 1>;

// Shows numpy an array that `owner` holds. It is not copied, so it is read-only.
template <class Values>
Array<uint32_t> read_only_array(const Values& values, const Tokens& owner) {
    const py::object base = py::cast(owner, py::return_value_policy::reference);
    Array<uint32_t> array(values.size(), values.data(), base);
    array.attr("flags").attr("writeable") = false;
    return array;
}

// Makes a Normaliser, after checking the replacements, which will index its tables.
Normaliser make_normaliser(const CodeTable& shape_table, const CodeTable& fold_table,
                           const CodeTable& item_fold_table,
                           const std::array<uint32_t, N_BYTE_VALUES>& replacements,
                           const std::array<bool, N_BYTE_VALUES>& is_word_shape, bool squeeze) {
    for (uint32_t code : replacements) {
        require(code < N_CODES, "a replacement must be a code");
    }
    return {shape_table, fold_table, item_fold_table, replacements, is_word_shape, squeeze};
}

Array<uint32_t> codes_of(const Tokens& tokens) {
    return read_only_array(tokens.text().codes, tokens);
}

Array<uint32_t> origins_of(const Tokens& tokens) {
    return read_only_array(tokens.text().origins, tokens);
}

std::pair<Array<uint32_t>, Array<uint32_t>> word_spans_of(const Tokens& tokens) {
    const Words& words = tokens.words();
    return {read_only_array(words.starts, tokens), read_only_array(words.ends, tokens)};
}

// Copies the columns and the levels of one row.
std::pair<Array<uint32_t>, Array<uint16_t>> copy_row(const Counts& counts, size_t row) {
    require(row < counts.n_rows(), "a row is outside the counts");
    const size_t start = counts.row_starts[row];
    const size_t n_entries = counts.n_entries_in_row(row);
    const Array<uint32_t> columns(n_entries, counts.columns.data() + start);
    const Array<uint16_t> levels(n_entries, counts.levels.data() + start);
    return {columns, levels};
}

// Gives the address of each row, which is what liblinear's `problem.x` holds.
Array<uintptr_t> row_addresses(const LiblinearProblem& problem) {
    std::vector<uintptr_t> addresses(problem.n_rows());
    for (size_t row = 0; row < problem.n_rows(); ++row) {
        addresses[row] = reinterpret_cast<uintptr_t>(problem.row_begin(row));
    }
    return to_array(addresses);
}

void bind_constants(py::module_& module) {
    const auto bind = [&](const char* name, uint32_t value) { module.attr(name) = value; };
    bind("DROP", DROP);
    bind("BREAK", BREAK);
    bind("SPACE", SPACE);
    bind("PLACEHOLDER", PLACEHOLDER);
    bind("IN_ITEM", IN_ITEM);

    bind("LETTER", LETTER);
    bind("UNSPACED", UNSPACED);
    bind("PUNCTUATION", PUNCTUATION);
    bind("SYMBOL", SYMBOL);
    bind("INVISIBLE", INVISIBLE);
    bind("MARK", MARK);
    bind("KEYCAP", KEYCAP);
    bind("JOINER", JOINER);
    bind("TONE", TONE);
    bind("FLAG", FLAG);
    bind("HAPPY", HAPPY);
    bind("SAD", SAD);
    bind("LOVE", LOVE);
    bind("FACE", FACE);
    bind("PICTURE", PICTURE);

    bind("NO_NORM", NO_NORM);
    bind("JOINT_LENGTH", JOINT_LENGTH);
    bind("OWN_LENGTH", OWN_LENGTH);
    bind("KNOWN_TERMS", KNOWN_TERMS);
    bind("ROOT_OF_SUMS", ROOT_OF_SUMS);

    bind("MOST_OUTPUTS", Descent::MAX_OUTPUTS);
}

void bind_text(py::module_& module) {
    py::class_<CodeTable>(module, "CodeTable").def(py::init<py::function>());
    module.def("shapes_of", shapes_of);
    module.def("overwrite", overwrite);
    module.def("sketches", sketches);
    module.def("hash_lines", hash_lines);
    py::class_<Normaliser>(module, "Normaliser")
        .def(py::init(&make_normaliser), KeepArgument<1>(), KeepArgument<2>(), KeepArgument<3>());
    py::class_<Window>(module, "Window").def(py::init<bool, size_t, size_t>());
    py::class_<Tokens>(module, "Tokens")
        .def(py::init<const py::str&, const py::bytes&, const std::vector<uint32_t>&,
                      const Normaliser&, bool>())
        .def("codes", codes_of)
        .def("origins", origins_of)
        .def("word_spans", word_spans_of)
        .def("windows", &Tokens::list_tokens);
}

void bind_counts(py::module_& module) {
    py::class_<Counts>(module, "Counts")
        .def("__len__", &Counts::n_rows)
        .def_property_readonly("width", &Counts::n_columns)
        .def_property_readonly("entries", &Counts::n_entries)
        .def_readonly("highest", &Counts::highest_level)
        .def("levels", [](const Counts& counts) { return to_array(counts.count_of_each_level()); })
        .def("totals", [](const Counts& counts) { return to_array(counts.row_totals); })
        .def("shared_sizes", [](const Counts& counts) { return to_array(counts.shared_sizes); })
        .def("first_columns", first_columns)
        .def("row", copy_row);
    py::class_<Counter>(module, "Counter")
        .def(py::init<Window>())
        .def("add", &Counter::add, WithoutGil())
        .def("finish", &Counter::finish);
    py::class_<Lookup>(module, "Lookup")
        .def(py::init<Array<uint64_t>, Array<int32_t>, size_t>())
        .def("count", &Lookup::count, WithoutGil())
        .def("find", &Lookup::find);
}

void bind_weights(py::module_& module) {
    py::class_<View>(module, "View")
        .def(py::init<const Counts&, IndexArray, FloatArray>(), KeepArgument<1>())
        .def("usage", usage)
        .def("column_sums", column_sums)
        .def("class_sums", class_sums)
        .def("entropy_weights", entropy_weights);
}

void bind_models(py::module_& module) {
    py::class_<Problem>(module, "Problem")
        .def(py::init<const std::vector<TrainingBlockTuple>&, float>());
    py::class_<LiblinearProblem>(module, "LiblinearProblem")
        .def(py::init<const std::vector<TrainingBlockTuple>&, float>())
        .def_property_readonly("width", &LiblinearProblem::n_features)
        .def("addresses", row_addresses);
    py::class_<Descent>(module, "Descent")
        .def(py::init<const Problem&, FloatArray, float, bool, uint64_t>(), KeepArgument<1>())
        .def("sweep", &Descent::sweep, WithoutGil())
        .def("solution", &Descent::solution);
    module.def("score", score);
}

}  // namespace

PYBIND11_MODULE(_compiled, module) {
    bind_constants(module);
    bind_text(module);
    bind_counts(module);
    bind_weights(module);
    bind_models(module);
}
