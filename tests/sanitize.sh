#!/usr/bin/env bash
# Runs the tests that reach deepest into the kernel under GCC's sanitizers, in a copy of the tree.
#
# The first run looks for bad memory accesses and undefined behaviour, and gives each property test
# thirty times its usual number of examples. The second run looks for data races.
#
# PYTHON names the interpreter. Arguments go to the first run's pytest. For a short run, pass
# --hypothesis-profile=seeded.
set -euo pipefail

MEMORY_TESTS=(tests/test_{kernel,bulk_paths,solvers,tampered_models,text,model,formats}.py)
# These files must not import polars when they are collected: it crashes under the thread sanitizer.
THREAD_TESTS=(tests/test_{commands,estimators}.py)
THREAD_TEST_NAMES="number_of_jobs or threads_and"

# Compiles the kernel in place, with the given flags.
build_kernel() {
  local includes
  read -ra includes <<< "$("$PYTHON" -m pybind11 --includes)"
  g++ -std=c++17 -O1 -g -shared -fPIC -fvisibility=hidden "${includes[@]}" "$@" \
    microtc_cli/kernel/module.cpp -o microtc_cli/kernel/_compiled.so
}

# Prints the path of one of the compiler's libraries. Python is not built with the sanitizers, so
# their libraries must be preloaded.
library() {
  g++ -print-file-name="$1"
}

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R microtc_cli tests examples configs docs README.md pyproject.toml "$copy"
cd "$copy"
rm -f microtc_cli/kernel/*.so

# An installed package must not take the place of the copy.
"$PYTHON" -c '
import importlib.util, os
assert importlib.util.find_spec("microtc_cli").origin.startswith(os.getcwd())
'

build_kernel -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all \
  -D_GLIBCXX_ASSERTIONS
# Python leaks by design at exit. The test that limits the address space is left out, because the
# address sanitizer needs far more of it.
LD_PRELOAD="$(library libasan.so) $(library libstdc++.so)" \
  PYTHONMALLOC=malloc \
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
  "$PYTHON" -m pytest -q --capture=sys --hypothesis-profile=long -k "not out_of_memory" \
  "${MEMORY_TESTS[@]}" "$@"

build_kernel -fsanitize=thread
# The thread sanitizer needs a fixed layout of memory, so setarch turns its randomisation off.
setarch -R env \
  LD_PRELOAD="$(library libtsan.so)" \
  TSAN_OPTIONS=halt_on_error=1 \
  OPENBLAS_NUM_THREADS=1 \
  "$PYTHON" -m pytest -q --capture=sys -k "$THREAD_TEST_NAMES" "${THREAD_TESTS[@]}"
