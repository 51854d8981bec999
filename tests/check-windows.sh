#!/usr/bin/env bash
# usage: check-windows.sh [PYTEST ARGUMENTS]     (from the root of the project)
#
# Compiles the kernel with MinGW, and runs the demo and the tests with a Windows Python under Wine.
# A model from either system must give the same answers on the other.
#
# Needs Debian or Ubuntu on x86-64, and micromamba. If Wine or MinGW is missing, it needs root too.
#
# Environment:
#   PYTHON  a Linux Python that has microtc and pybind11 (default: python3)
#   WORK    where the Windows Python is kept between runs (default: .venv/windows)
set -euo pipefail

python=${PYTHON:-python3}
# Wine makes a link to the root of the file system. Outside a hidden folder, setuptools would follow
# it when it looks for packages, and `pip install .` would never end.
work=$(realpath -m "${WORK:-.venv/windows}")
windows_python=$work/python
project=$work/project
compiler=x86_64-w64-mingw32-g++-posix

export WINEPREFIX=$work/wine WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEPATH=Z:$windows_python/Library/bin
# Wine's own C library lacks functions that numpy calls, so Microsoft's is used, which comes with
# Python. The others are turned off because they would wait for a click.
export WINEDLLOVERRIDES="ucrtbase=n,b;winedbg.exe,mscoree,mshtml=d"
# The libraries are installed without bytecode. Compiling them at each start would take minutes.
unset PYTHONDONTWRITEBYTECODE

# Print a message, and end the script.
fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Run the Windows Python. Its streams are pipes, since under Wine it cannot start with files.
on_windows() {
  true | wine "$windows_python/python.exe" "$@" 2>&1 | cat
}

# Run the Linux Python, which must not import the copy of the package in the current folder.
on_linux() {
  "$python" -P "$@"
}

install_tools() {
  command -v micromamba >/dev/null || fail "install micromamba, which fetches the Windows Python"
  if ! command -v wine >/dev/null || ! command -v "$compiler" >/dev/null; then
    apt-get update -q
    apt-get install -qy --no-install-recommends wine wine64 g++-mingw-w64-x86-64-posix
  fi
}

# Print what the package and its tests need, one requirement a line.
requirements() {
  "$python" - <<'END'
import tomllib

with open("pyproject.toml", "rb") as file:
    project = tomllib.load(file)["project"]
print(*project["dependencies"], sep="\n")
for extra in ["cluster", "encoder", "excel", "parquet", "report"]:
    print(*project["optional-dependencies"][extra], sep="\n")
END
  printf '%s\n' hypothesis model2vec onnx pandas polars pytest pytest-xdist scikit-learn
  printf '%s\n' colorama tzdata # needed on Windows only, which pip on Linux overlooks
}

install_windows_python() {
  requirements >"$work/wanted.txt"
  if cmp -s "$work/wanted.txt" "$work/installed.txt"; then
    return
  fi
  rm -rf "$windows_python"
  micromamba create --quiet --yes --prefix "$windows_python" --platform win-64 \
    --override-channels --channel conda-forge python=3.12
  rm -rf "${windows_python:?}/lib"   # made for Linux, and Wine would confuse it with Lib
  rm "$windows_python/DLLs/_wmi.pyd" # crashes Wine 8, and Python does without it
  "$python" -m pip install --quiet --no-compile --target "$windows_python/Lib/site-packages" \
    --platform win_amd64 --python-version 3.12 --only-binary :all: --requirement "$work/wanted.txt"
  wine winecfg -v win10
  cp "$work/wanted.txt" "$work/installed.txt"
}

# Copy the project, and compile its kernel for Windows.
build() {
  rm -rf "$project"
  mkdir "$project"
  cp -R ./*.md pyproject.toml benchmarks configs docs examples microtc_cli tests "$project"
  local packages=$windows_python/Lib/site-packages
  cp tests/support/wine_fixes.py "$packages"
  printf '%s\n' "Z:$project" "import wine_fixes" >"$packages/project.pth" # read at each start
  "$compiler" -shared -static tests/support/wine_random.cpp -o "$windows_python/bcryptprimitives.dll"
  local flags pybind11
  read -ra flags < <("$python" -c 'from microtc_cli.kernel.build import GCC_FLAGS; print(*GCC_FLAGS)')
  pybind11=$("$python" -c 'import pybind11; print(pybind11.get_include())')
  # Without GCC's extensions, this is the code that Microsoft's compiler gets.
  "$compiler" "${flags[@]}" -DSTANDARD_CPP_ONLY -shared -static \
    -I"$pybind11" -I"$windows_python/include" microtc_cli/kernel/module.cpp \
    "$windows_python/python312.dll" -o "$project/microtc_cli/kernel/_compiled.pyd"
}

# Run the commands of `make demo`.
demo() {
  local microtc=(on_windows -m microtc_cli)
  "${microtc[@]}" search -i examples/train -o out/config.toml --max-trials 20 --fraction 0.85
  "${microtc[@]}" train -i examples/train -o out/windows.microtc -c out/config.toml
  "${microtc[@]}" predict -i examples/test -o out/run -m out/windows.microtc
  "${microtc[@]}" evaluate -i out/run -t examples/test
  "${microtc[@]}" train -i examples/posts.csv -o out/table.microtc --trait gender --trait variety
  "${microtc[@]}" predict -i examples/new-posts.csv -o out/labels.csv -m out/table.microtc
  "${microtc[@]}" evaluate -i out/labels.csv -t examples/new-posts.csv
}

# Check that both systems write the same bytes, with a model from either.
compare_systems() {
  on_linux -m microtc_cli train -i examples/train -o out/linux.microtc
  local model system
  for model in windows linux; do
    for system in windows linux; do
      "on_$system" -m microtc_cli predict -i examples/test -m "out/$model.microtc" \
        -o "out/on-$system/$model" --scores "out/on-$system/$model.csv"
    done
  done
  diff -r out/on-windows out/on-linux || fail "the two systems answer differently"
  echo "Both systems give the same answers and scores."
}

mkdir -p "$work"
install_tools
install_windows_python
build
cd "$project"
demo
compare_systems
on_windows -m pytest --numprocesses auto --maxprocesses 4 "$@"
