#!/bin/sh
# Stands in for a Docker engine, with its state in the folder $ENGINE. A shell starts ten times as fast as Node.
# A container prints $SAYS, exits at once with $EXITS if that is set, and fails its first $SICK health checks.
record=$(printf '%s\037' "$@")
printf '%s\036' "$record" >>"$ENGINE/log"
for last; do :; done
fail() { echo "$1" >&2; exit 1; }
until_exit() { while [ -d "$ENGINE/containers/$1" ] && [ ! -s "$ENGINE/containers/$1/exit" ]; do sleep 0.05; done; }

case $1 in
version) [ ! -e "$ENGINE/down" ] || fail 'Cannot connect to the Docker daemon' ;;
build) ! grep -q BROKEN Dockerfile || fail 'unknown instruction: BROKEN' ;;
image) exit 1 ;;
pull) case $last in *absent*) fail 'manifest unknown' ;; esac ;;
run)
  box=$ENGINE/containers/$4
  mkdir -p "$box"
  for arg; do
    case $arg in
    127.0.0.1:*)
      port=${arg#*:}
      host=${port%:*}
      [ ! -e "$ENGINE/taken-$host" ] || fail 'port is already allocated'
      echo "${port#*:} -> 127.0.0.1:${host:-49152}" >>"$box/ports"
      ;;
    type=volume,*) volume=${arg#*source=} && mkdir -p "$ENGINE/volumes/${volume%%,*}" ;;
    esac
  done
  env -0 >"$ENGINE/env-$4"
  printf '%s' "$SAYS" >"$box/says"
  printf '%s' "$EXITS" >"$box/exit"
  echo "${SICK:-0}" >"$box/sick"
  ;;
port) cat "$ENGINE/containers/$last/ports" ;;
logs) cat "$ENGINE/containers/$last/says" && until_exit "$last" ;;
wait) until_exit "$last" && cat "$ENGINE/containers/$last/exit" ;;
exec)
  read -r sick <"$ENGINE/containers/$2/sick"
  echo $((sick - 1)) >"$ENGINE/containers/$2/sick"
  [ "$sick" -le 0 ]
  ;;
stop) [ -e "$ENGINE/deaf" ] && until_exit "$last" || echo 143 >"$ENGINE/containers/$last/exit" ;;
rm) shift 3 && cd "$ENGINE/containers" && rm -rf "$@" ;;
volume) shift 3 && cd "$ENGINE/volumes" && rm -rf "$@" ;;
*) fail "unknown command: $1" ;;
esac
