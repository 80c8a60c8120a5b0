#!/usr/bin/env bats
# The manual pages keep up with the command and the formats.

# shellcheck disable=SC2016  # jq has variables too
load ../support/common

PAGE=$REPO/man/ctk-sysroot.1

commands() {
    ctk --help | sed -n '/^Commands:/,/^$/p' | awk '/^ / { print $1 }'
}

# helped COMMAND prints its options as the page spells them: "-output", "o".
helped() {
    ctk "$1" --help | sed -nE 's/^  (-(.),|   ) -(-[a-z0-9-]+) .*/\3\n\2/p' | sed '/^$/d' | sort -u
}

# documented HEADING-PATTERN prints the options that have an entry under those headings.
documented() {
    awk -v wanted="^($1)\$" '/^\.S[hs] / { inside = substr($0, 5) ~ wanted }
        inside && $1 == ".It" { for (i = 2; i < NF; i++) if ($i == "Fl") print $(i + 1) }' "$PAGE" | sort -u
}

# assert_keys PAGE SOURCE compares the page's entries with the source's tables of fields.
assert_keys() {
    local keys
    keys=$(grep -oE '\{"[a-z0-9_]+", CTK_FIELD' "$REPO/$2" | cut -d '"' -f 2 | sort)
    assert_contains "$keys" format
    assert_equal "$(grep '^\.It Cm' "$REPO/man/$1" | grep -oE 'Cm [a-z0-9_]+' | cut -c 4- | sort)" "$keys"
}

@test "the page has every command and option of --help, and no other" {
    assert_equal "$(sed -n 's/^\.Ss //p' "$PAGE")" "$(commands)"
    assert_contains "$(helped image | xargs)" -base
    for command in $(commands); do
        missing=$(comm -23 <(helped "$command") <(documented "REQUESTS|OPTIONS|$command") | xargs)
        assert_equal "$command lacks: $missing" "$command lacks: "
        stale=$(comm -13 <(helped "$command") <(documented "$command") | xargs)
        assert_equal "$command no longer has: $stale" "$command no longer has: "
    done
    assert_equal "$(comm -13 <(helped assemble) <(documented 'REQUESTS|OPTIONS'))" ''
}

@test "the formats' pages have every key that is read, and no other" {
    assert_keys ctk-sysroot-lock.5 src/plan/lock_file.c
    assert_keys ctk-sysroot-profile.5 src/catalog/profile_format.c
}

@test "the example profile is accepted" {
    use_small_world
    sed -n '/^{$/,/^}$/p' "$REPO/man/ctk-sysroot-profile.5" |
        jq --slurpfile trust "$PROFILE" '.sources = $trust[0].sources' >example.json
    cp "${PROFILE%/*}/key.gpg" .
    assert_json "$(ctk lock -q --host x86_64 --profile example.json)" \
        '.targets[0] | .cuda == "12.9.1" and (.components | index("cudnn"))'
}

@test "mandoc finds no fault in the pages" {
    require mandoc
    run -0 mandoc -Tlint -Wwarning "$REPO"/man/*
    assert_equal "$output" ''
}
