#!/usr/bin/env bash
# usage: check-image.sh MODEL CORPUS
# Builds the Dockerfile as TIRA's client does, from a clean git tree, and runs it as TIRA does: no network, one core,
# read-only input. Needs root, buildah, debootstrap and GNU time, but no Docker engine and no registry: a minimal
# Debian with Python stands in for the base image.
set -euo pipefail
model=$(realpath "$1") corpus=$(realpath "$2") microtc=${MICROTC:-microtc}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export BUILDAH_ISOLATION=chroot CONTAINERS_STORAGE_CONF=$work/storage.conf
printf '[storage]\ndriver = "vfs"\nrunroot = "%s/run"\ngraphroot = "%s/store"\n' "$work" "$work" >"$work/storage.conf"
fail() { echo "FAILED: $*" >&2; exit 1; }
quietly() { "$@" >"$work/log" 2>&1 || { tail -n 40 "$work/log" >&2; fail "$*"; }; }

# shellcheck disable=SC2016
mirror=${MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)}
quietly debootstrap --variant=minbase --include=python3,python3-pip,python3-venv,ca-certificates bookworm "$work/rootfs" "$mirror"
base=$(buildah from scratch)
quietly buildah add "$base" "$work/rootfs" /
buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$base"
quietly buildah commit --rm "$base" "docker.io/library/$(sed -n 's/^ARG BASE=//p' Dockerfile)"

git clone --quiet . "$work/tree"
cp "$model" "$work/tree/model.microtc"
git -C "$work/tree" add model.microtc || fail "git refuses model.microtc"
certificates=/etc/ssl/certs/ca-certificates.crt
quietly buildah build --pull=never --format docker -v $certificates:$certificates:ro -t tira-client "$work/tree"
echo "built from a clean git tree, without build arguments"
quietly make image MODEL="$model" ENGINE=buildah BUILD_ARGS="--pull=never --format docker -v $certificates:$certificates:ro"
echo "built by make image: $(buildah images --format '{{.Size}}' localhost/microtc)"

"$microtc" predict -i "$corpus" -o "$work/outside" -m "$model" >/dev/null
check() {
  local image=$1 command=$2 container out
  container=$(buildah from --pull-never "localhost/$image")
  out=$(mktemp -d -p "$work")
  quietly /usr/bin/time -f '%e s, peak %M KiB' -o "$work/time" unshare -n taskset -c 0 buildah run \
    -v "$corpus:/tira-data/input:ro" -v "$out:/tira-data/output" \
    -e inputDataset=/tira-data/input -e outputDir=/tira-data/output "$container" -- sh -c "$command"
  diff -r "$work/outside" "$out" || fail "the answers of '$command' differ"
  echo "$command: $(find "$out" -type f | wc -l) answers, the same as outside; $(cat "$work/time")"
  buildah run "$container" -- sh -c '
    sleep 0 && ! command -v gcc && ! command -v g++ &&
    ! /opt/microtc/bin/pip list 2>/dev/null | grep -Ei "^(dask|distributed|jinja2|matplotlib|scikit-learn) " &&
    ! find / -xdev -name truth.txt | grep .' || fail "the image holds more or less than it should"
}
check tira-client "$(buildah inspect --type image --format '{{range .Docker.Config.Entrypoint}}{{.}} {{end}}' localhost/tira-client)"
# shellcheck disable=SC2016
check microtc 'microtc predict -i $inputDataset -o $outputDir'
echo "no compiler, extras or corpus in the image"
