#!/usr/bin/env bash
# Lints every shell script, and every Python file.
set -euo pipefail
cd "$(dirname "$0")/.."

sources() { find . \( -name target -o -name dist -o -name .git -o -name .venv \) -prune -o -type f -name "$1" -print; }

mapfile -t scripts < <(sources '*.sh')
scripts/with.sh lint-shell shellcheck --external-sources .ci/run "${scripts[@]}"

mapfile -t python < <(sources '*.py')
bin=$(scripts/tools.sh python)
"$bin/ruff" format --no-cache --line-length 120 --check "${python[@]}"
"$bin/ruff" check --no-cache --line-length 120 "${python[@]}"

template=./host/authoring/templates/python
# One at a time, because scripts in different directories may share a name.
for file in "${python[@]}"; do
    [[ $file == "$template"/* ]] ||
        "$bin/mypy" --cache-dir target/mypy --disallow-untyped-defs --ignore-missing-imports "$file"
done

# The plugin template is checked as its users would: strictly, and against the bindings of wit/.
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
bindings=$work/bindings
mkdir -p "$work/wit/deps/capwasm-provider"
cp $template/wit/world.wit "$work/wit"
cp wit/*.wit "$work/wit/deps/capwasm-provider"
"$bin/componentize-py" --quiet --wit-path "$work/wit" bindings "$bindings"
cache=$PWD/target/mypy
(cd $template && MYPYPATH=$bindings "$bin/mypy" --cache-dir "$cache")
