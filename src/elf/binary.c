#include "ctk/base/fs.h"
#include "elf.h"

#include <ar.h>
#include <sys/mman.h>

static bool has_magic(ctk_bytes image, const char *magic)
{
    return image.size >= strlen(magic) && memcmp(image.data, magic, strlen(magic)) == 0;
}

static ctk_binary unless_damaged(ctk_binary binary, const char *damage)
{
    return damage ? (ctk_binary){.type = CTK_BINARY_DAMAGED, .damage = damage} : binary;
}

static ctk_binary read_elf(ctk_arena *arena, Elf *elf, ctk_bytes image, unsigned parts)
{
    CTK_SCOPED_ARENA(scratch);
    ctk_binary binary = {0};
    ctk_elf_reader reader = {arena, &scratch, elf, image, parts, .binary = &binary};
    const char *damage = ctk_elf_read(&reader);
    if (!damage && parts & CTK_READ_DYNAMIC_SYMBOLS)
        damage = ctk_elf_read_symbols(&reader);
    return unless_damaged(binary, damage);
}

/* The size in the member's own header, since libelf shortens one that passes the end. */
static bool member_size(ctk_arena *arena, ctk_bytes image, uint64_t start, uint64_t *size)
{
    struct ar_hdr header;
    if (!ctk_copy_out(image, start - sizeof header, &header, sizeof header))
        return false;
    return ctk_parse_u64(ctk_trim(arena, ctk_copy_n(arena, header.ar_size, sizeof header.ar_size)),
                         size);
}

static ctk_binary read_archive(ctk_arena *arena, Elf *elf, ctk_bytes image, unsigned parts)
{
    ctk_binary archive = {.type = CTK_BINARY_ARCHIVE};
    uint64_t end = SARMAG;
    Elf_Cmd command = ELF_C_READ_MMAP;
    for (Elf *member; elf && (member = elf_begin(-1, command, elf));) {
        const Elf_Arhdr *header = elf_getarhdr(member);
        uint64_t start = (uint64_t)elf_getbase(member), size = 0;
        ctk_bytes bytes;
        bool whole = header && start > end && member_size(arena, image, start, &size) &&
                     ctk_slice(image, start, size, &bytes);
        if (whole && has_magic(bytes, ELFMAG)) {
            ctk_binary object = read_elf(arena, member, bytes, parts);
            object.member = ctk_copy(arena, header->ar_name);
            CTK_PUSH(arena, archive.members, object);
        }
        if (whole)
            end = start + size + size % 2;
        command = whole ? elf_next(member) : ELF_C_NULL;
        elf_end(member);
    }
    return unless_damaged(archive,
                          end < image.size ? "a member is truncated or has a bad header" : NULL);
}

ctk_binary ctk_binary_parse(ctk_arena *arena, char *image, size_t size, unsigned parts)
{
    ctk_bytes bytes = {image, size};
    ctk_binary binary = {0};
    if (has_magic(bytes, "!<thin>\n"))
        return (ctk_binary){.type = CTK_BINARY_THIN_ARCHIVE};
    if (ctk_is_fatbin(bytes)) {
        binary.type = CTK_BINARY_DEVICE_CODE;
        const char *damage = ctk_fatbin_read(arena, bytes, &binary.modules);
        return unless_damaged(binary, damage);
    }
    bool archive = has_magic(bytes, ARMAG);
    if (!archive && !has_magic(bytes, ELFMAG))
        return binary;
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(image, size);
    binary = archive ? read_archive(arena, elf, bytes, parts) : read_elf(arena, elf, bytes, parts);
    elf_end(elf);
    return binary;
}

static void unmap(void *mapping)
{
    const ctk_buffer *image = mapping;
    munmap(image->data, image->size);
}

bool ctk_binary_map(ctk_arena *arena, const char *path, ctk_buffer *image, ctk_error *err)
{
    *image = (ctk_buffer){0};
    /* Opening a pipe must not wait for a writer. */
    CTK_SCOPED_FD fd = ctk_open(path, O_RDONLY | O_NONBLOCK, 0);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return ctk_fail_errno(err, "cannot read %s", path);
    if (!S_ISREG(status.st_mode))
        return ctk_fail(err, CTK_USAGE, "%s is not a regular file", path);
    size_t size = (size_t)status.st_size;
    if (!size)
        return true;
    char *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);
    if (data == MAP_FAILED)
        return ctk_fail_errno(err, "cannot read %s", path);
    ctk_buffer *mapping = CTK_NEW(arena, ctk_buffer);
    *image = *mapping = (ctk_buffer){.data = data, .size = size};
    ctk_arena_defer(arena, unmap, mapping);
    return true;
}

bool ctk_binary_read(ctk_arena *arena, const char *path, unsigned parts, ctk_binary *binary,
                     ctk_error *err)
{
    CTK_SCOPED_ARENA(scratch);
    ctk_buffer image;
    const bool is_readable = ctk_binary_map(&scratch, path, &image, err);
    *binary = ctk_binary_parse(arena, image.data, image.size, parts);
    return is_readable;
}
