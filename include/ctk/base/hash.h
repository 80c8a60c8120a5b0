/* SHA-256, as lower-case hexadecimal text. */
#ifndef CTK_BASE_HASH_H
#define CTK_BASE_HASH_H

#include "ctk/base/stream.h"

typedef struct {
    char hex[65];
} ctk_digest;

/* Start from {0}. */
typedef struct {
    struct evp_md_ctx_st *state;
    uint64_t size; /* bytes added so far */
} ctk_hasher;

#define CTK_SCOPED_HASHER(name) __attribute__((cleanup(ctk_hasher_discard))) ctk_hasher name = {0}

void ctk_hasher_add(ctk_hasher *hasher, const void *data, size_t size);
/* Both leave the hasher as new. */
ctk_digest ctk_hasher_finish(ctk_hasher *hasher);
void ctk_hasher_discard(ctk_hasher *hasher);

ctk_digest ctk_hash_bytes(ctk_bytes bytes);
/* SIZE may be NULL. */
bool ctk_hash_file(const char *path, ctk_digest *digest, uint64_t *size, ctk_error *err);
/* Accepts 64 hexadecimal digits in either case. */
bool ctk_digest_parse(const char *text, ctk_digest *digest);

/* MD5, since dpkg knows no other checksum. NULL where OpenSSL's settings forbid it. */
const char *ctk_md5_hex(ctk_arena *arena, ctk_bytes bytes);

#endif
