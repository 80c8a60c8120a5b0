/* A repository's keys, and its release file once the signature and dates are checked. */
#include "ctk/base/embedded.h"
#include "ctk/base/fs.h"
#include "ctk/base/names.h"
#include "ctk/catalog/apt.h"
#include "ctk/catalog/signature.h"

#include <openssl/evp.h>
#include <time.h>

enum {
    MAX_RELEASE_SIZE = 16 * 1000 * 1000,
    MAX_KEY_SIZE = 4 * 1000 * 1000
};

ctk_source_config ctk_source_config_merged(ctk_source_configs built_in, ctk_source_configs sources,
                                           const char *name)
{
    const ctk_source_config *own = ctk_source_config_named(sources, name);
    const ctk_source_config *base = ctk_source_config_named(built_in, name);
    ctk_source_config source = own ? *own : (ctk_source_config){.name = name};
    if (!base)
        return source;
    source.keys = source.keys.items ? source.keys : base->keys;
    source.key_source = source.key_path ? NULL : base->key_source;
    source.key_path = source.key_path ? source.key_path : base->key_path;
    return source;
}

static bool find_source(const ctk_catalog *catalog, const char *name, ctk_source_configs sources,
                        ctk_source_config *source, ctk_error *err)
{
    *source = ctk_source_config_merged(catalog->built_in_sources, sources, name);
    return source->url || ctk_source_config_named(catalog->built_in_sources, name) ||
           (ctk_source_config_named(sources, name) &&
            ctk_strings_have(ctk_catalog_source_names(catalog), name)) ||
           ctk_fail_unknown(err, "source", name, ctk_catalog_source_names(catalog));
}

static bool read_pins(ctk_arena *arena, const ctk_source_config *source, ctk_strings *pins,
                      ctk_error *err)
{
    *pins = (ctk_strings){0};
    ctk_strings_add_each_once(arena, pins, source->keys);
    const char *fault = pins->count ? NULL : "no key";
    CTK_EACH (pin, *pins) {
        *pin = ctk_replace(arena, ctk_replace(arena, *pin, " ", ""), "0x", "");
        size_t digits = strspn(*pin, "0123456789abcdefABCDEF");
        if ((*pin)[digits] || (digits != 40 && digits != 64))
            fault = ctk_format(arena, "'%s', which is not a full fingerprint", *pin);
    }
    if (!fault)
        return true;
    ctk_fail(err, CTK_USAGE, "the source '%s' pins %s", source->name, fault);
    return ctk_remedy(err,
                      "list its signing key's 40 hexadecimal digits under \"keys\"; or, for an "
                      "unsigned repository that you trust, add \"trusted\": true to the source");
}

ctk_bytes ctk_apt_own_keys(ctk_arena *arena, const ctk_source_config *source)
{
    ctk_buffer keyring = {.arena = arena};
    ctk_strings files = ctk_embedded_list(arena, "profiles/keys");
    CTK_EACH (file, files)
        ctk_keyring_add(&keyring, *ctk_embedded(ctk_path_join(arena, "profiles/keys", *file)));
    if (source->key)
        ctk_keyring_add(&keyring, ctk_bytes_of(ctk_format(
                                      arena, "-----BEGIN PGP PUBLIC KEY BLOCK-----\n%s\n-----END ",
                                      source->key)));
    return ctk_buffer_bytes(&keyring);
}

/* Any key may be offered, wherever it came from: only the pinned fingerprints count. */
static bool read_keyring(ctk_catalog *catalog, const ctk_source_config *source, ctk_buffer *keyring,
                         ctk_error *err)
{
    ctk_arena *arena = catalog->arena;
    const ctk_bytes own = ctk_apt_own_keys(arena, source);
    ctk_buffer_add(keyring, own.data, own.size);
    const char *file = source->key_file;
    const char *path = source->key_path;
    ctk_bytes keys = {"", 0};
    if (file && !ctk_read_file(arena, file, MAX_KEY_SIZE, &keys, err)) {
        if (ctk_is_out_of_resources(err->number))
            return false;
        err->status = CTK_USAGE;
        return ctk_remedy(err, "correct the \"key_file\" of the source '%s'", source->name);
    }
    if (!file && !source->key && path &&
        !ctk_store_read(catalog->store, source->key_source ? source->key_source : source->name,
                        path, MAX_KEY_SIZE, &keys, err))
        return false;
    ctk_keyring_add(keyring, keys);
    return true;
}

/* A lockfile gets published, so a file that holds a secret key stays out of it. */
static bool is_public(ctk_bytes file, const ctk_buffer *keys)
{
    static const unsigned char public_key_tags[] = {0x98, 0x99, 0x9a, 0xc6};
    return keys->size && memchr(public_key_tags, *keys->data, sizeof public_key_tags) &&
           !strstr(file.data, "PRIVATE KEY");
}

ctk_source_config ctk_apt_portable_source(ctk_arena *arena, ctk_source_config source)
{
    ctk_bytes file = {"", 0};
    ctk_buffer keys = {.arena = arena};
    ctk_error reported_on_use;
    if (source.key_file &&
        ctk_read_file(arena, source.key_file, MAX_KEY_SIZE, &file, &reported_on_use))
        ctk_keyring_add(&keys, file);
    if (is_public(file, &keys)) {
        unsigned char *text = ctk_alloc(arena, keys.size / 3 + 2, 4);
        EVP_EncodeBlock(text, (const unsigned char *)keys.data, (int)keys.size);
        source.key = (const char *)text;
    }
    source.url = source.key_file = NULL;
    return source;
}

bool ctk_apt_may_be_absent(const ctk_error *err)
{
    return err->absent || err->withheld;
}

/* A trusted source needs no signature, and its TEXT stays empty where it has only its indexes. */
static bool read_release(ctk_catalog *catalog, const ctk_source_config *config,
                         const char *directory, ctk_bytes *text, ctk_bytes *signature,
                         ctk_error *err)
{
    ctk_arena *arena = catalog->arena;
    ctk_store *store = catalog->store;
    const char *source = config->name;
    const char *path = ctk_path_join(arena, directory, "InRelease");
    if (ctk_store_read(store, source, path, MAX_RELEASE_SIZE, text, err)) {
        if (ctk_signature_split(arena, *text, text, signature) || config->trusted)
            return true;
        ctk_fail(err, CTK_CORRUPT, "%s has no valid signature: it is not a complete signed message",
                 ctk_store_address(store, source, path));
        return ctk_remedy(
            err, "if a proxy or login page stands in the way, log in; else use another --mirror");
    }
    if (!ctk_apt_may_be_absent(err))
        return false;
    ctk_error older_form;
    path = ctk_path_join(arena, directory, "Release");
    if (!ctk_store_read(store, source, path, MAX_RELEASE_SIZE, text,
                        config->trusted ? err : &older_form)) {
        *text = ctk_bytes_of("");
        return config->trusted && ctk_apt_may_be_absent(err);
    }
    path = ctk_path_join(arena, directory, "Release.gpg");
    if (config->trusted ||
        ctk_store_read(store, source, path, MAX_KEY_SIZE, signature, &older_form))
        return true;
    if (!ctk_apt_may_be_absent(&older_form))
        return false;
    ctk_fail(err, CTK_UNREACHABLE, "%s is not signed: it has neither InRelease nor Release.gpg",
             ctk_store_address(store, source, directory));
    return ctk_remedy(err,
                      "if you trust it without a signature, add \"trusted\": true to the source "
                      "'%s' in the profile",
                      source);
}

static bool check_expiry(ctk_arena *arena, ctk_bytes release, ctk_error *err)
{
    const char *date = ctk_stanza_field(arena, release, "Valid-Until");
    struct tm until = {0};
    if (!*date)
        return true;
    if (!strptime(date, "%a, %d %b %Y %H:%M:%S", &until))
        return ctk_fail(err, CTK_CORRUPT, "its Valid-Until is no date: '%s'", date);
    if (timegm(&until) >= time(NULL))
        return true;
    ctk_fail(err, CTK_CORRUPT, "it expired on %s", date);
    return ctk_remedy(err, "check this machine's clock, and refresh the mirror; --lock reads no "
                           "index, so it still works");
}

bool ctk_apt_release(ctk_catalog *catalog, const char *source, const char *directory,
                     ctk_source_configs sources, ctk_bytes *release, ctk_error *err)
{
    ctk_arena *arena = catalog->arena;
    ctk_source_config config;
    ctk_strings pins;
    ctk_bytes signature;
    if (!find_source(catalog, source, sources, &config, err))
        return false;
    if (config.trusted)
        return read_release(catalog, &config, directory, release, &signature, err);
    if (!read_pins(arena, &config, &pins, err))
        return false;
    const char *key = ctk_format(arena, "%s %s %s", source, directory, ctk_join(arena, pins, " "));
    ctk_bytes *text = ctk_map_get(&catalog->apt_files, key);
    if (!text) {
        text = CTK_NEW(arena, ctk_bytes);
        ctk_buffer keyring = {.arena = arena};
        if (!read_release(catalog, &config, directory, text, &signature, err))
            return err->absent && config.url &&
                   ctk_remedy(err, "check the source's \"url\" and the repository's \"suite\". A "
                                   "repository with no signature needs \"trusted\": true");
        if (!read_keyring(catalog, &config, &keyring, err))
            return false;
        if (!ctk_signature_check(*text, signature, ctk_buffer_bytes(&keyring), pins, err) ||
            !check_expiry(arena, *text, err))
            return ctk_context(err, "%s",
                               ctk_store_address(catalog->store, source,
                                                 ctk_path_join(arena, directory, "InRelease")));
        ctk_map_put(arena, &catalog->apt_files, key, text);
    }
    *release = *text;
    return true;
}
