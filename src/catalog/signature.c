#include "ctk/catalog/signature.h"

#include "ctk/base/fs.h"
#include "ctk/base/log.h"
#include "ctk/base/names.h"
#include "ctk/base/process.h"

#include <openssl/evp.h>
#include <stdlib.h>

/* OpenPGP numbers MD5, SHA-1 and RIPEMD-160 below SHA-256. */
enum {
    FIRST_STRONG_HASH = 8,
    CHECKER_SECONDS = 120
};
/* The fields of gpgv's VALIDSIG line. */
enum {
    KEYWORD = 1,
    SIGNING_KEY = 2,
    HASH_ALGORITHM = 9,
    PRIMARY_KEY = 11
};

/* Takes the next line off REST, without the blanks at its end; NULL after the last. */
static const char *next_line(ctk_arena *arena, ctk_bytes *rest)
{
    if (!rest->size)
        return NULL;
    const char *start = rest->data;
    const char *newline = memchr(start, '\n', rest->size);
    size_t size = newline ? (size_t)(newline - start) : rest->size;
    rest->data += size + (newline != NULL);
    rest->size -= size + (newline != NULL);
    while (size && strchr(" \t\r", start[size - 1]))
        size--;
    return ctk_copy_n(arena, start, size);
}

static void add_decoded(ctk_buffer *keyring, const ctk_buffer *base64)
{
    unsigned char *raw = ctk_alloc(base64->arena, base64->size + 1, 1);
    const char *text = ctk_buffer_string(base64);
    int size = EVP_DecodeBlock(raw, (const unsigned char *)text, (int)base64->size);
    size -= ctk_ends_with(text, "=") + ctk_ends_with(text, "==");
    if (size > 0)
        ctk_buffer_add(keyring, raw, (size_t)size);
}

void ctk_keyring_add(ctk_buffer *keyring, ctk_bytes keys)
{
    static const char opening[] = "-----BEGIN PGP PUBLIC KEY BLOCK-----";
    if (!memmem(keys.data, keys.size, opening, strlen(opening))) {
        ctk_buffer_add(keyring, keys.data, keys.size);
        return;
    }
    CTK_SCOPED_ARENA(arena);
    ctk_buffer base64 = {.arena = &arena};
    for (const char *line; (line = next_line(&arena, &keys));) {
        if (ctk_starts_with(line, "-----END "))
            add_decoded(keyring, &base64);
        if (strstr(line, "-----"))
            base64 = (ctk_buffer){.arena = &arena};
        else if (line[0] != '=' && !strchr(line, ':'))
            ctk_buffer_text(&base64, line);
    }
}

bool ctk_signature_split(ctk_arena *arena, ctk_bytes file, ctk_bytes *text, ctk_bytes *signature)
{
    CTK_SCOPED_ARENA(scratch);
    if (memchr(file.data, '\0', file.size) ||
        !ctk_equal(next_line(&scratch, &file), "-----BEGIN PGP SIGNED MESSAGE-----"))
        return false;
    const char *line;
    while ((line = next_line(&scratch, &file)) && *line)
        continue;
    ctk_buffer body = {.arena = arena};
    for (const char *separator = "";; separator = "\n") {
        *signature = file;
        line = next_line(&scratch, &file);
        if (!line)
            return false;
        if (ctk_equal(line, "-----BEGIN PGP SIGNATURE-----"))
            break;
        ctk_buffer_text(&body, separator);
        ctk_buffer_text(&body, line + (ctk_starts_with(line, "- ") ? 2 : 0));
    }
    *text = ctk_buffer_bytes(&body);
    while ((line = next_line(&scratch, &file)) && line[0] != '-')
        continue;
    if (!ctk_equal(line, "-----END PGP SIGNATURE-----"))
        return false;
    while ((line = next_line(&scratch, &file)) && !*line)
        continue;
    return line == NULL;
}

const char *ctk_signature_program(ctk_arena *arena, ctk_error *err)
{
    if (ctk_find_program(arena, "gpgv"))
        return "gpgv";
    if (ctk_find_program(arena, "sqv"))
        return "sqv";
    ctk_error_set(err, CTK_FAILED, "gpgv or sqv is needed, and neither is on PATH");
    ctk_error_set_remedy(err, "install the package gpgv (sudo apt-get install gpgv)");
    return NULL;
}

/* Runs it among the INPUTS: the keyring, the signature and the text. */
static bool run_checker(ctk_arena *arena, ctk_strings argv, const ctk_bytes inputs[3],
                        ctk_outcome *outcome, ctk_error *err)
{
    /* Relative names, because gpgv takes a keyring's path for a URL if it holds a colon. */
    static const char *const names[] = {"./keyring.gpg", "./signature", "./text"};
    /* Keys are pinned by fingerprint, so an old one may have signed itself with SHA-1. */
    static const char policy[] =
        "[hash_algorithms]\nsha1.second_preimage_resistance = \"always\"\n";
    ctk_process checker = {.argv = argv, .time_limit = CHECKER_SECONDS};
    if (!ctk_temporary_directory(arena, &checker.directory, err))
        return false;
    const char *policy_file =
        ctk_absolute_path(arena, ctk_path_join(arena, checker.directory, "policy"));
    checker.environment =
        CTK_ARGV(arena, "LC_ALL=C", ctk_format(arena, "SEQUOIA_CRYPTO_POLICY=%s", policy_file));
    for (size_t i = 0; i < CTK_COUNT(names); i++) {
        CTK_PUSH(arena, checker.argv, names[i]);
        if (!ctk_write_file(ctk_path_join(arena, checker.directory, names[i]), inputs[i], 0600,
                            err))
            return false;
    }
    if (!ctk_write_file(policy_file, ctk_bytes_of(policy), 0600, err) ||
        !ctk_process_run(arena, &checker, outcome, err))
        return false;
    /* A gpgv that cannot read its keyring goes on, and reports an unknown key. */
    const char *said = outcome->errors.data;
    if (outcome->status <= 2 && !strstr(said, "out of core") && !strstr(said, strerror(ENOMEM)) &&
        !strstr(said, strerror(EMFILE)))
        return true;
    ctk_fail(err, CTK_FAILED, "%s failed with status %d before it checked the signature: %s",
             argv.items[0], outcome->status, ctk_trim(arena, said));
    return ctk_remedy(err,
                      "check that %s works, and that this machine has enough memory "
                      "(`ulimit -v`) and open files (`ulimit -n`)",
                      argv.items[0]);
}

static bool fail_unsigned(ctk_arena *arena, const char *found, ctk_strings fingerprints,
                          ctk_error *err)
{
    ctk_fail(err, CTK_CORRUPT, "no valid signature by a pinned key; %s", found);
    return ctk_remedy(
        err,
        "use another --mirror; or, if the repository has a new key that you trust, pin "
        "it under \"sources\" in a profile (pinned now: %s)",
        ctk_join(arena, fingerprints, ", "));
}

/* sqv prints the primary key of each good signature, and itself rejects weak hashes. */
static bool check_with_sqv(ctk_arena *arena, const ctk_bytes inputs[3], ctk_strings fingerprints,
                           ctk_error *err)
{
    ctk_outcome outcome;
    if (!run_checker(arena, CTK_ARGV(arena, "sqv", "--keyring"), inputs, &outcome, err))
        return false;
    const ctk_strings signers = ctk_split(arena, outcome.status ? "" : outcome.output.data, "\n");
    CTK_EACH (signer, signers)
        if (ctk_names_have(fingerprints, *signer))
            return true;
    const char *found =
        signers.count ? ctk_format(arena, "sqv found a signature by the unpinned key %s",
                                   ctk_join(arena, signers, ", "))
                      : ctk_format(arena, "sqv found: %s", ctk_trim(arena, outcome.errors.data));
    return fail_unsigned(arena, found, fingerprints, err);
}

/* What a status line says against its signature, or NULL. */
static const char *complaint(const char *keyword)
{
    static const char *const table[][2] = {
        {"BADSIG", "a bad signature by"},
        {"EXPSIG", "an expired signature by"},
        {"EXPKEYSIG", "a signature by the expired key"},
        {"REVKEYSIG", "a signature by the revoked key"},
        {"ERRSIG", "a signature by the unknown key"},
    };
    for (size_t i = 0; i < CTK_COUNT(table); i++)
        if (ctk_equal(table[i][0], keyword))
            return table[i][1];
    return NULL;
}

bool ctk_signature_check(ctk_bytes text, ctk_bytes signature, ctk_bytes keyring,
                         ctk_strings fingerprints, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const ctk_bytes inputs[] = {keyring, signature, text};
    const char *program = ctk_signature_program(&arena, err);
    if (!program || ctk_equal(program, "sqv"))
        return program && check_with_sqv(&arena, inputs, fingerprints, err);
    const ctk_strings gpgv =
        CTK_ARGV(&arena, "gpgv", "--homedir", ".", "--status-fd", "1", "--keyring");
    ctk_outcome outcome;
    if (!run_checker(&arena, gpgv, inputs, &outcome, err))
        return false;
    /* Not the exit status, which also fails where a co-signer is unknown. */
    ctk_strings seen = {0};
    bool good = false;
    for (const char *line; (line = next_line(&arena, &outcome.output));) {
        ctk_strings words = ctk_split(&arena, line, " ");
        if (words.count <= SIGNING_KEY)
            continue;
        const char *keyword = words.items[KEYWORD];
        const char *fault = complaint(keyword);
        good = ctk_equal(keyword, "GOODSIG") || (good && !fault);
        if (good && ctk_equal(keyword, "VALIDSIG") && words.count > PRIMARY_KEY) {
            bool pinned = ctk_names_have(fingerprints, words.items[SIGNING_KEY]) ||
                          ctk_names_have(fingerprints, words.items[PRIMARY_KEY]);
            if (pinned && strtol(words.items[HASH_ALGORITHM], NULL, 10) >= FIRST_STRONG_HASH)
                return true;
            fault = pinned ? "a signature with a weak hash by" : "a signature by the unpinned key";
        }
        if (fault)
            CTK_PUSH(&arena, seen, ctk_format(&arena, "%s %s", fault, words.items[SIGNING_KEY]));
    }
    ctk_debug("%s", outcome.errors.data);
    const char *found = seen.count ? ctk_join(&arena, seen, ", ") : "no signature";
    return fail_unsigned(&arena, ctk_format(&arena, "gpgv found %s", found), fingerprints, err);
}
