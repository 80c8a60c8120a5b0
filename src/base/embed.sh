#!/bin/sh
# Usage: embed.sh sums|code SRCDIR PATH...
# Prints the checksums of the files at or below each PATH, or a C file that holds those files; see
# ctk/base/embedded.h.
set -euf
export LC_ALL=C
mode=$1
cd "$2"
shift 2
# Left out: the files of the build and the linters, and what editors and Python leave behind.
files=$(find "$@" -name __pycache__ -prune -o -type f \
    ! -name Makefile.inc ! -name .clang-format ! -name .clang-tidy ! -name .DS_Store \
    ! -name '*~' ! -name '#*#' ! -name '.*.sw?' ! -name '*.orig' ! -name '*.rej' -print)
files=$(echo "$files" | sort -u)
sums=$(echo "$files" | xargs cksum)
if [ "$mode" = sums ]; then
    echo "$sums"
    exit
fi

echo '#include "ctk/base/embedded.h"'
echo 'const ctk_embedded_file ctk_embedded_files[] = {'
for file in $files; do
    echo "{\"$file\", {(const char *)(const unsigned char[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g; s/ //g'
    echo "0}, $(wc -c <"$file")}},"
done
echo '{NULL, {NULL, 0}}};'
echo "const char ctk_embedded_checksum[] = \"$(echo "$sums" | cksum | cut -d' ' -f1)\";"
