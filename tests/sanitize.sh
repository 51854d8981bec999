#!/usr/bin/env bash
# Builds the kernel with the address and undefined-behaviour sanitizers, in a copy of the tree, and runs the property
# tests there with thirty times their usual number of fresh examples. Then it runs the tests of threads under
# the thread sanitizer. Further arguments go to pytest.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R microtc_cli tests examples configs pyproject.toml "$work"
cd "$work"
rm -f microtc_cli/kernel/*.so
# shellcheck disable=SC2046
g++ -std=c++17 -O1 -g -shared -fPIC -fvisibility=hidden -fsanitize=address,undefined,float-cast-overflow \
  -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS $("$PYTHON" -m pybind11 --includes) \
  microtc_cli/kernel/module.cpp -o microtc_cli/kernel/_compiled.so
"$PYTHON" -c 'import importlib.util as u, os; assert u.find_spec("microtc_cli").origin.startswith(os.getcwd())'
# Python itself is not built with them, so their library must be loaded first. It leaks by design at exit.
LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)" PYTHONMALLOC=malloc \
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 "$PYTHON" -m pytest -q --capture=sys \
  --hypothesis-profile=long -k "not out_of_memory" tests/test_{kernel,text,model,formats}.py "$@"
# shellcheck disable=SC2046
g++ -std=c++17 -O1 -g -shared -fPIC -fvisibility=hidden -fsanitize=thread $("$PYTHON" -m pybind11 --includes) \
  microtc_cli/kernel/module.cpp -o microtc_cli/kernel/_compiled.so
setarch -R env LD_PRELOAD="$(g++ -print-file-name=libtsan.so)" TSAN_OPTIONS=halt_on_error=1 OPENBLAS_NUM_THREADS=1 \
  "$PYTHON" -m pytest -q --capture=sys -k "jobs_give or threads_and" tests/test_{commands,api}.py
