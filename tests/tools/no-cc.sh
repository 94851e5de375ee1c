#!/bin/sh
# Stands in for another system's C compiler and archiver, and writes empty files: `cargo check` links nothing.
previous=
for argument in "$@"; do
  case $previous:$argument in
    -o:* | cq:* | cqD:* | crs:*) : >"$argument" ;;
    *:-Fo*) : >"${argument#-Fo}" ;;
    *:-out:*) : >"${argument#-out:}" ;;
  esac
  previous=$argument
done
