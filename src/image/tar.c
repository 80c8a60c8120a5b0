#include "internal.h"

#include <stdio.h>

typedef struct {
    char path[100];
    char mode[8];
    char user[8];
    char group[8];
    char size[12];
    char mtime[12];
    char checksum[8];
    char type;
    char link[100];
    char magic[6];
    char version[2];
    char unused[247];
} header;
_Static_assert(sizeof(header) == CTK_TAR_BLOCK, "a header is one block");

static const char zeros[CTK_TAR_END];

ctk_bytes ctk_tar_padding(uint64_t size)
{
    return (ctk_bytes){zeros, (CTK_TAR_BLOCK - size % CTK_TAR_BLOCK) % CTK_TAR_BLOCK};
}

ctk_bytes ctk_tar_end(void)
{
    return (ctk_bytes){zeros, sizeof zeros};
}

/* In octal, or where that does not fit (from 8 GiB), in base 256. */
static void put_number(char *field, size_t width, uint64_t value)
{
    bool octal = value >> (3 * (width - 1)) == 0;
    for (size_t at = width - octal; at-- > 0; value >>= octal ? 3 : 8)
        field[at] = (char)(octal ? '0' + (value & 7) : value & 0xff);
    if (!octal)
        field[0] = (char)0x80;
}

static void add_block(ctk_buffer *blocks, char type, const ctk_tar_member *member)
{
    header block = {.type = type, .magic = "ustar", .version = {'0', '0'}};
    memcpy(block.path, member->path, strnlen(member->path, sizeof block.path));
    if (member->link)
        memcpy(block.link, member->link, strnlen(member->link, sizeof block.link));
    put_number(block.mode, sizeof block.mode, member->mode);
    put_number(block.user, sizeof block.user, 0);
    put_number(block.group, sizeof block.group, 0);
    put_number(block.size, sizeof block.size, member->size);
    put_number(block.mtime, sizeof block.mtime, CTK_FIXED_MTIME);
    memset(block.checksum, ' ', sizeof block.checksum);
    unsigned sum = 0;
    for (size_t i = 0; i < sizeof block; i++)
        sum += ((const unsigned char *)&block)[i];
    memset(block.checksum, 0, sizeof block.checksum - 1);
    put_number(block.checksum, sizeof block.checksum - 1, sum);
    ctk_buffer_add(blocks, &block, sizeof block);
}

/* A pax record starts with its own length, those digits included. */
static void add_record_if_long(ctk_buffer *records, const char *key, const char *value)
{
    if (!value || strlen(value) <= sizeof((header *)NULL)->path)
        return;
    size_t rest = strlen(key) + strlen(value) + strlen(" =\n");
    size_t length = rest;
    while (length != rest + (size_t)snprintf(NULL, 0, "%zu", length))
        length++;
    ctk_buffer_format(records, "%zu %s=%s\n", length, key, value);
}

ctk_bytes ctk_tar_header(ctk_arena *arena, const ctk_tar_member *member)
{
    ctk_buffer blocks = {.arena = arena};
    ctk_buffer records = {.arena = arena};
    add_record_if_long(&records, "linkpath", member->link);
    add_record_if_long(&records, "path", member->path);
    if (records.size) {
        add_block(&blocks, 'x', &(ctk_tar_member){"PaxHeader", NULL, 0644, records.size});
        ctk_buffer_add(&blocks, records.data, records.size);
        ctk_buffer_add(&blocks, zeros, ctk_tar_padding(records.size).size);
    }
    add_block(&blocks, member->link ? '2' : ctk_ends_with(member->path, "/") ? '5' : '0', member);
    return ctk_buffer_bytes(&blocks);
}
