#!/usr/bin/env bash
# Runs a command in a network namespace that has only `lo`. Chromium offers WebRTC every interface that it finds, and
# a test must reach none but loopback.
set -euo pipefail
PATH="$PATH:/usr/sbin:/sbin"

if ! command -v unshare >/dev/null || ! command -v ip >/dev/null; then
  echo "error: The system tests need Linux's unshare and ip. On Debian: apt-get install util-linux iproute2" >&2
  exit 1
fi

for flags in -n -rn; do
  if unshare "$flags" ip link set lo up 2>/dev/null; then
    exec unshare "$flags" bash -c 'ip link set lo up && exec "$@"' bash "$@"
  fi
done

echo "error: Cannot make a network namespace. Run as root, or allow unprivileged user namespaces." >&2
echo "In a container, start it with --cap-add SYS_ADMIN --cap-add NET_ADMIN." >&2
exit 1
