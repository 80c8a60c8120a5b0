#include "ctk/base/hash.h"

#include "ctk/base/fs.h"

#include <ctype.h>
#include <openssl/evp.h>

void ctk_hasher_add(ctk_hasher *hasher, const void *data, size_t size)
{
    if (!hasher->state) {
        hasher->state = ctk_must(EVP_MD_CTX_new());
        if (!EVP_DigestInit_ex(hasher->state, EVP_sha256(), NULL))
            ctk_must(NULL);
    }
    EVP_DigestUpdate(hasher->state, data, size);
    hasher->size += size;
}

static bool sink_hasher(void *hasher, ctk_bytes chunk, ctk_error *err)
{
    (void)err;
    ctk_hasher_add(hasher, chunk.data, chunk.size);
    return true;
}

void ctk_hasher_discard(ctk_hasher *hasher)
{
    EVP_MD_CTX_free(hasher->state);
    *hasher = (ctk_hasher){0};
}

ctk_digest ctk_hasher_finish(ctk_hasher *hasher)
{
    static const char digits[] = "0123456789abcdef";
    unsigned char raw[32];
    ctk_hasher_add(hasher, "", 0);
    EVP_DigestFinal_ex(hasher->state, raw, NULL);
    ctk_hasher_discard(hasher);
    ctk_digest digest = {{0}};
    for (size_t i = 0; i < sizeof raw; i++) {
        digest.hex[2 * i] = digits[raw[i] >> 4];
        digest.hex[2 * i + 1] = digits[raw[i] & 15];
    }
    return digest;
}

ctk_digest ctk_hash_bytes(ctk_bytes bytes)
{
    ctk_hasher hasher = {0};
    ctk_hasher_add(&hasher, bytes.data, bytes.size);
    return ctk_hasher_finish(&hasher);
}

bool ctk_hash_file(const char *path, ctk_digest *digest, uint64_t *size, ctk_error *err)
{
    CTK_SCOPED_FD fd = ctk_open(path, O_RDONLY, 0);
    if (fd < 0)
        return ctk_fail_errno(err, "cannot read %s", path);
    CTK_SCOPED_HASHER(hasher);
    if (!ctk_read_all(fd, path, sink_hasher, &hasher, err))
        return false;
    if (size)
        *size = hasher.size;
    *digest = ctk_hasher_finish(&hasher);
    return true;
}

bool ctk_digest_parse(const char *text, ctk_digest *digest)
{
    size_t length = sizeof digest->hex - 1;
    if (strlen(text) != length || strspn(text, "0123456789abcdefABCDEF") != length)
        return false;
    for (size_t i = 0; i <= length; i++)
        digest->hex[i] = (char)tolower((unsigned char)text[i]);
    return true;
}

const char *ctk_md5_hex(ctk_arena *arena, ctk_bytes bytes)
{
    unsigned char raw[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    ctk_buffer text = {.arena = arena};
    EVP_Digest(bytes.data, bytes.size, raw, &size, EVP_md5(), NULL);
    for (unsigned i = 0; i < size; i++)
        ctk_buffer_format(&text, "%02x", raw[i]);
    return text.data;
}
