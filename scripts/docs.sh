#!/usr/bin/env bash
# Writes docs/reference from the host and plugins that are already built, and checks every link in Markdown.
# With --check it writes nothing: it runs its own tests, and fails if a page is out of date.
set -euo pipefail
cd "$(dirname "$0")/.."

python=$(scripts/tools.sh python)/python
if [[ ${1:-} == --check ]]; then
    "$python" -B -m unittest discover --quiet --start-directory scripts/docs
fi
exec "$python" -B scripts/docs/main.py "$@"
