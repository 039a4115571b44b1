#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image.
set -euo pipefail
root=${AUTOGRADER_ROOT:-/autograder}
export DEBIAN_FRONTEND=noninteractive RACECHECK_CACHE=$root/cache
cd "$root/source"

install_package() { apt-get install -y --no-install-recommends "$1"; }

apt-get update
# The newest JDK on offer, since it compiles whatever an older one does.
install_package openjdk-25-jdk-headless || install_package openjdk-21-jdk-headless ||
  install_package openjdk-17-jdk-headless

chmod +x racecheck
if [[ -d lib ]]; then
  # racecheck starts copies of itself, so the binary must name its own loader: a wrapper would not do.
  install_package patchelf
  chmod +x lib/loader
  patchelf --set-interpreter "$PWD/lib/loader" racecheck
  patchelf --force-rpath --set-rpath "$PWD/lib" racecheck
fi

# Grade something now: a broken image then fails to build, and no student waits for the first use.
trial=$(mktemp -d)
echo 'public class Trial { public static void main(String[] args) { System.out.println(); } }' >"$trial/Trial.java"
./racecheck check "$trial/Trial.java" --spec '@SPEC@' --min-score 0 >/dev/null
rm -r "$trial"
./racecheck doctor || true
