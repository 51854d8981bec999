// The Python names. `_compiled.pyi` has their types.
#include "sketch.h"
#include "solver.h"

using Unlocking = py::call_guard<Unlocked>;

namespace {

// Without a copy, so it may not be written to.
template <class Codes>
Array<uint32_t> view(const Codes& codes, const Tokens& owner) {
    Array<uint32_t> found(codes.size(), codes.data(), py::cast(owner, py::return_value_policy::reference));
    found.attr("flags").attr("writeable") = false;
    return found;
}

void bind_text(py::module_& module) {
    for (auto [name, value] : std::initializer_list<std::pair<const char*, uint32_t>>{
             {"DROP", DROP},       {"BREAK", BREAK},         {"SPACE", SPACE},       {"PLACEHOLDER", PLACEHOLDER},
             {"IN_ITEM", IN_ITEM}, {"LETTER", LETTER},       {"UNSPACED", UNSPACED}, {"PUNCTUATION", PUNCTUATION},
             {"SYMBOL", SYMBOL},   {"INVISIBLE", INVISIBLE}, {"MARK", MARK},         {"KEYCAP", KEYCAP},
             {"JOINER", JOINER},   {"TONE", TONE},           {"FLAG", FLAG},         {"HAPPY", HAPPY},
             {"SAD", SAD},         {"LOVE", LOVE},           {"FACE", FACE},         {"PICTURE", PICTURE}}) {
        module.attr(name) = value;
    }
    py::class_<CodeTable>(module, "CodeTable").def(py::init<py::function>());
    module.def("shapes_of", shapes_of).def("overwrite", overwrite).def("sketches", sketches);
    py::class_<Normaliser>(module, "Normaliser")
        .def(py::init([](const CodeTable& shape_of, const CodeTable& fold, const CodeTable& fold_in_item,
                         std::array<uint32_t, 256> replacements, std::array<bool, 256> wordy, bool squeeze) {
                 for (uint32_t code : replacements) require(code < CODES, "a replacement must be a code");
                 return Normaliser{shape_of, fold, fold_in_item, replacements, wordy, squeeze};
             }),
             py::keep_alive<1, 2>(), py::keep_alive<1, 3>(), py::keep_alive<1, 4>());
    py::class_<Window>(module, "Window").def(py::init<bool, size_t, size_t>());
    py::class_<Tokens>(module, "Tokens")
        .def(py::init<const py::str&, const py::bytes&, const std::vector<uint32_t>&, const Normaliser&, bool>(),
             py::keep_alive<1, 5>())
        .def("codes", [](const Tokens& self) { return view(self.codes, self); })
        .def("origins", [](const Tokens& self) { return view(self.origins, self); })
        .def("word_spans",
             [](const Tokens& self) { return std::pair(view(self.word_starts, self), view(self.word_ends, self)); })
        .def("windows", [](const Tokens& self, const Window& window) {
            size_t size = 0;
            auto each = [&](auto use) {
                for (size_t author = 0; author < self.authors(); ++author) self.windows(author, window, use);
            };
            each([&](const uint64_t*, size_t count, size_t) { size += count; });
            std::pair found{Array<uint64_t>(size), Array<uint32_t>(size)};
            each([all = found.first.mutable_data(), firsts = found.second.mutable_data(), &at = size = 0](
                     const uint64_t* hashes, size_t count, size_t first) {
                std::copy_n(hashes, count, all + at), std::iota(firsts + at, firsts + at + count, first), at += count;
            });
            return found;
        });
}

void bind_counts(py::module_& module) {
    py::class_<Counts>(module, "Counts")
        .def("__len__", &Counts::rows)
        .def_property_readonly("width", &Counts::width)
        .def_property_readonly("entries", [](const Counts& self) { return self.starts.back(); })
        .def_readonly("highest", &Counts::highest)
        .def("levels", [](const Counts& self) { return to_array(self.levels()); })
        .def("totals", [](const Counts& self) { return to_array(self.totals); })
        .def("first_columns", first_columns)
        .def("shared_sizes", [](const Counts& self) { return to_array(self.sizes); })
        .def("row", [](const Counts& self, size_t row) {
            require(row < self.rows(), "a row is outside the counts");
            size_t start = self.starts[row], size = self.starts[row + 1] - start;
            return std::pair(Array<uint32_t>(size, self.columns.data() + start),
                             Array<uint16_t>(size, self.level_of.data() + start));
        });
    py::class_<Counter>(module, "Counter")
        .def(py::init<Window>())
        .def("add", &Counter::add, Unlocking())
        .def("finish", &Counter::finish);
    py::class_<Lookup>(module, "Lookup")
        .def(py::init<Array<uint64_t>, Array<int32_t>, size_t>())
        .def("count", &Lookup::count, Unlocking())
        .def("find", &Lookup::find);
    py::class_<View>(module, "View")
        .def(py::init<const Counts&, Rows, Values>(), py::keep_alive<1, 2>())
        .def("usage", usage)
        .def("column_sums", column_sums)
        .def("class_sums", class_sums)
        .def("entropy_weights", entropy_weights);
    module.def("score", score);
    int norm = NO_NORM;
    for (auto name : {"NO_NORM", "JOINT_LENGTH", "OWN_LENGTH", "KNOWN_TERMS", "ROOT_OF_SUMS"}) module.attr(name) = norm++;
}

void bind_solver(py::module_& module) {
    py::class_<Problem>(module, "Problem").def(py::init<const std::vector<Part>&, float>());
    py::class_<LiblinearProblem>(module, "LiblinearProblem")
        .def(py::init<const std::vector<Part>&, float>())
        .def_readonly("width", &LiblinearProblem::width)
        .def("addresses", [](const LiblinearProblem& self) {
            std::vector<uintptr_t> addresses(self.rows());
            for (size_t i = 0; i < self.rows(); ++i)
                addresses[i] = reinterpret_cast<uintptr_t>(&self.nodes[self.starts[i]]);
            return to_array(addresses);
        });
    py::class_<Descent>(module, "Descent")
        .def(py::init<const Problem&, Values, float, bool, uint64_t>(), py::keep_alive<1, 2>())
        .def("sweep", &Descent::sweep, Unlocking())
        .def("solution", &Descent::solution);
    module.attr("MOST_OUTPUTS") = Descent::MOST_OUTPUTS;
}

}  // namespace

PYBIND11_MODULE(_compiled, module) { bind_text(module), bind_counts(module), bind_solver(module); }
