#!/bin/sh
LIMIT=10
export prefix='/usr'

# Builds.
build_all() {
  local target=$1
  echo "building $target in $(pwd)"
}

function clean-up {
  LANG=C sort <<END
not_a_function() {}
END
}
