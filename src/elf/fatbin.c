/* NVIDIA does not document this container. The layout is that of the files that CUDA 11 to 13
 * write, and the tests hold it against cuobjdump. */
#include "elf.h"

#include "ctk/archive/members.h"

static const char FATBIN_MAGIC[] = {'\x50', '\xed', '\x55', '\xba'};
static const char LZ4_LEGACY_MAGIC[] = {'\x02', '\x21', '\x4c', '\x18'};

enum {
    KIND_PTX = 1,
    KIND_CUBIN = 2,
    KIND_LTO = 8,
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_ONE_GPU = 0x100000,
    FLAG_ONE_FAMILY = 0x200000,
    /* Larger code is taken to hold a function, without unpacking it. */
    MAX_EMPTY_SIZE = 32 * 1024,
};

typedef struct {
    char magic[4];
    uint16_t version;
    uint16_t header_size;
    uint64_t size;
} module_header;

typedef struct {
    uint16_t kind;
    uint16_t version;
    uint32_t header_size;
    uint64_t size;
    uint32_t packed_size;
    uint32_t options_offset;
    uint32_t format_version;
    uint32_t sm;
    uint32_t name_offset;
    uint32_t name_size;
    uint64_t flags;
    uint64_t reserved;
    uint64_t unpacked_size;
} code_header;

bool ctk_is_fatbin(ctk_bytes bytes)
{
    return bytes.size >= sizeof FATBIN_MAGIC &&
           memcmp(bytes.data, FATBIN_MAGIC, sizeof FATBIN_MAGIC) == 0;
}

static bool unpack(ctk_arena *arena, const code_header *header, ctk_bytes *code)
{
    ctk_bytes packed;
    if (header->unpacked_size > MAX_EMPTY_SIZE || header->packed_size > MAX_EMPTY_SIZE ||
        !ctk_slice(*code, 0, header->packed_size, &packed))
        return false;
    /* A bare LZ4 block becomes a stream that libarchive reads with this before it. */
    ctk_buffer stream = {.arena = arena};
    if (header->flags & FLAG_LZ4) {
        ctk_buffer_add(&stream, LZ4_LEGACY_MAGIC, sizeof LZ4_LEGACY_MAGIC);
        ctk_buffer_add(&stream, &header->packed_size, sizeof header->packed_size);
    }
    ctk_buffer_add(&stream, packed.data, packed.size);
    char *plain = ctk_alloc(arena, header->unpacked_size + 1, 1);
    struct archive *reader = ctk_archive_new(arena);
    struct archive_entry *entry;
    int support = header->flags & FLAG_LZ4 ? archive_read_support_filter_lz4(reader)
                                           : archive_read_support_filter_zstd(reader);
    *code = (ctk_bytes){plain, header->unpacked_size};
    return support == ARCHIVE_OK && archive_read_support_format_raw(reader) == ARCHIVE_OK &&
           archive_read_open_memory(reader, stream.data, stream.size) == ARCHIVE_OK &&
           archive_read_next_header(reader, &entry) == ARCHIVE_OK &&
           archive_read_data(reader, plain, header->unpacked_size) ==
               (ssize_t)header->unpacked_size;
}

static bool is_empty(const code_header *header, ctk_bytes code)
{
    CTK_SCOPED_ARENA(arena);
    if (header->flags & (FLAG_LZ4 | FLAG_ZSTD) && !unpack(&arena, header, &code))
        return false;
    if (code.size > MAX_EMPTY_SIZE)
        return false;
    /* Each function of a cubin has a section .text.NAME. */
    if (header->kind == KIND_CUBIN)
        return ctk_bytes_hold(code, ELFMAG) && !ctk_bytes_hold(code, ".text.");
    return header->kind == KIND_PTX && ctk_bytes_hold(code, ".target") &&
           !ctk_bytes_hold(code, ".entry") && !ctk_bytes_hold(code, ".func");
}

static ctk_device_code code_of(const code_header *header)
{
    return (ctk_device_code){
        .form = header->kind == KIND_CUBIN ? CTK_CODE_MACHINE
                : header->kind == KIND_PTX ? CTK_CODE_PTX
                                           : CTK_CODE_LTO,
        .sm = header->sm,
        .ptx_version = header->kind == KIND_PTX ? header->format_version : 0,
        .suffix = header->flags & FLAG_ONE_GPU      ? 'a'
                  : header->flags & FLAG_ONE_FAMILY ? 'f'
                                                    : 0,
    };
}

static bool read_module(ctk_arena *arena, ctk_bytes bytes, ctk_module *module)
{
    module->empty = true;
    for (uint64_t at = 0; at < bytes.size;) {
        code_header header;
        ctk_bytes code;
        if (!ctk_copy_out(bytes, at, &header, sizeof header) ||
            header.header_size < sizeof header ||
            !ctk_slice(bytes, at + header.header_size, header.size, &code))
            return false;
        at += header.header_size + header.size;
        if (header.kind != KIND_PTX && header.kind != KIND_CUBIN && header.kind != KIND_LTO)
            continue;
        CTK_PUSH(arena, module->codes, code_of(&header));
        module->empty = module->empty && is_empty(&header, code);
    }
    return true;
}

const char *ctk_fatbin_read(ctk_arena *arena, ctk_bytes bytes, ctk_modules *modules)
{
    for (uint64_t at = 0; at < bytes.size;) {
        /* The linker pads between modules. */
        if (!bytes.data[at]) {
            at++;
            continue;
        }
        module_header header;
        ctk_bytes body;
        ctk_module module = {0};
        if (!ctk_copy_out(bytes, at, &header, sizeof header) ||
            !ctk_is_fatbin((ctk_bytes){header.magic, sizeof header.magic}))
            return "its device code has a bad header";
        if (header.header_size < sizeof header ||
            !ctk_slice(bytes, at + header.header_size, header.size, &body) ||
            !read_module(arena, body, &module))
            return "its device code is truncated";
        CTK_PUSH(arena, *modules, module);
        at += header.header_size + header.size;
    }
    return NULL;
}

const char *ctk_device_code_name(ctk_arena *arena, ctk_device_code code)
{
    static const char *const forms[] = {
        [CTK_CODE_MACHINE] = "sm", [CTK_CODE_PTX] = "compute", [CTK_CODE_LTO] = "lto"};
    return ctk_format(arena, "%s_%u%s", forms[code.form], code.sm, (char[]){code.suffix, '\0'});
}

ctk_fit ctk_device_code_fit(ctk_device_code code, ctk_gpu gpu)
{
    const ctk_fit usable =
        gpu.newest_ptx && code.ptx_version > gpu.newest_ptx ? CTK_FIT_TOO_NEW : CTK_FIT_USABLE;
    if (code.sm == gpu.sm)
        return usable;
    if (code.sm > gpu.sm || code.suffix == 'a')
        return CTK_FIT_NONE;
    if (code.form != CTK_CODE_MACHINE && !code.suffix)
        return usable;
    if (code.sm / 10 != gpu.sm / 10)
        return CTK_FIT_NONE;
    return gpu.integrated ? CTK_FIT_DOUBTFUL : usable;
}
