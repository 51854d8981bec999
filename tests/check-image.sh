#!/usr/bin/env bash
# usage: check-image.sh MODEL CORPUS     (from the root of the project)
#
# Builds the Dockerfile as TIRA's client does, from a clean git tree, and also with `make image`.
# Runs both images as TIRA does: no network, one core, read-only input. Their answers must equal
# those of the microtc outside the image.
#
# Needs root, buildah, debootstrap and GNU time, but no Docker engine and no registry: a minimal
# Debian with Python stands in for the base image.
#
# Environment:
#   MICROTC  the command that gives the expected answers (default: microtc)
#   MIRROR   the Debian mirror for the base image (default: the one that apt uses)
set -euo pipefail

model=$(realpath "$1")
corpus=$(realpath "$2")
microtc=${MICROTC:-microtc}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Builds trust the host's certificates, so that pip works wherever it works on the host.
certificates=/etc/ssl/certs/ca-certificates.crt
build_options=(--pull=never --format docker -v "$certificates:$certificates:ro")

# Print a message, and end the script.
fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Run a command, and show the end of its output only if it fails.
quietly() {
  if ! "$@" >"$work/log" 2>&1; then
    tail -n 40 "$work/log" >&2
    fail "$*"
  fi
}

# Keep buildah's images in the scratch folder, and use modes that also work inside a container.
configure_buildah() {
  export BUILDAH_ISOLATION=chroot
  export CONTAINERS_STORAGE_CONF=$work/storage.conf
  cat >"$CONTAINERS_STORAGE_CONF" <<END
[storage]
driver = "vfs"
runroot = "$work/run"
graphroot = "$work/store"
END
}

# Print the address from which apt gets Debian bookworm.
apt_mirror() {
  # shellcheck disable=SC2016  # apt expands $(REPO_URI)
  apt-get indextargets --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p
}

# Make a minimal Debian with Python, and store it under the name of the Dockerfile's base image.
build_base_image() {
  local mirror container base_name
  mirror=${MIRROR:-$(apt_mirror)}
  quietly debootstrap --variant=minbase \
    --include=python3,python3-pip,python3-venv,ca-certificates \
    bookworm "$work/rootfs" "$mirror"

  container=$(buildah from scratch)
  quietly buildah add "$container" "$work/rootfs" /
  buildah config \
    --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
  base_name=$(sed -n 's/^ARG BASE=//p' Dockerfile)
  quietly buildah commit --rm "$container" "docker.io/library/$base_name"
}

# Build the image `tira-client` from a fresh clone to which the model has been added.
build_as_tira_client() {
  git clone --quiet . "$work/tree"
  cp "$model" "$work/tree/model.microtc"
  git -C "$work/tree" add model.microtc || fail "git refuses model.microtc"
  quietly buildah build "${build_options[@]}" -t tira-client "$work/tree"
  echo "built from a clean git tree, without build arguments"
}

# Build the image `microtc` with the Makefile.
build_with_make() {
  quietly make image MODEL="$model" ENGINE=buildah BUILD_ARGS="${build_options[*]}"
  echo "built by make image: $(buildah images --format '{{.Size}}' localhost/microtc)"
}

# Print the entry point of an image as a command line.
entry_point() {
  local image=$1
  buildah inspect --type image \
    --format '{{range .Docker.Config.Entrypoint}}{{.}} {{end}}' "localhost/$image"
}

# Run a command in a container, without a network and on one core, and compare its answers.
check_answers() {
  local container=$1
  local command=$2
  local output n_answers
  output=$(mktemp -d -p "$work")
  quietly /usr/bin/time -f '%e s, peak %M KiB' -o "$work/time" \
    unshare -n \
    taskset -c 0 \
    buildah run \
    -v "$corpus:/tira-data/input:ro" \
    -v "$output:/tira-data/output" \
    -e inputDataset=/tira-data/input \
    -e outputDir=/tira-data/output \
    "$container" -- sh -c "$command"
  diff -r "$work/outside" "$output" || fail "the answers of '$command' differ"
  n_answers=$(find "$output" -type f | wc -l)
  echo "$command: $n_answers answers, the same as outside; $(cat "$work/time")"
}

# Check that a container has `sleep`, and no compiler, optional dependency or corpus.
check_contents() {
  local container=$1
  buildah run "$container" -- sh -c '
    extras="dask|distributed|jinja2|matplotlib|scikit-learn"
    sleep 0 &&
    ! command -v gcc &&
    ! command -v g++ &&
    ! /opt/microtc/bin/pip list 2>/dev/null | grep -Ei "^($extras) " &&
    ! find / -xdev -name truth.txt | grep .
  ' || fail "the image holds more or less than it should"
}

# Start a container from an image, and check its answers to a command and its contents.
check_image() {
  local image=$1
  local command=$2
  local container
  container=$(buildah from --pull-never "localhost/$image")
  check_answers "$container" "$command"
  check_contents "$container"
}

configure_buildah
build_base_image
build_as_tira_client
build_with_make

"$microtc" predict -i "$corpus" -o "$work/outside" -m "$model" >/dev/null
check_image tira-client "$(entry_point tira-client)"
# shellcheck disable=SC2016  # the container's shell expands the variables
check_image microtc 'microtc predict -i $inputDataset -o $outputDir'
echo "no compiler, extras or corpus in the image"
