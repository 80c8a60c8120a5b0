#include "support.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
    TEXT_LIMIT = 8192
};

char runtime[CTK_RUNTIME_PATH_SIZE] = CTK_RUNTIME_MARK;

long system_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

void *allocate(size_t size)
{
    static _Alignas(16) char pool[1 << 18];
    static size_t used;
    const size_t start = __atomic_fetch_add(&used, (size + 15) & ~15UL, __ATOMIC_RELAXED);
    if (start + size <= sizeof pool)
        return pool + start;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (void *)CALL(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

void copy(void *to, const void *from, size_t size)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

size_t length(const char *text)
{
    size_t size = 0;
    while (text[size])
        size++;
    return size;
}

const char *after(const char *text, const char *prefix)
{
    for (; text && *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

bool equal(const char *a, const char *b)
{
    const char *rest = after(a, b);
    return rest && !*rest;
}

char *join(const char *const *parts)
{
    size_t size = 0;
    for (const char *const *part = parts; *part; part++)
        size += length(*part);
    char *whole = allocate(size + 1);
    for (char *end = whole; *parts; end += length(*parts++))
        copy(end, *parts, length(*parts));
    return whole;
}

const char *decimal(uint64_t number)
{
    char *start = (char *)allocate(21) + 20;
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    return start;
}

char *read_text(const char *path)
{
    char raw[TEXT_LIMIT];
    const long file = CALL(open, path, O_RDONLY | O_CLOEXEC);
    const long size = file < 0 ? file : CALL(read, file, raw, sizeof raw - 1);
    CALL(close, file);
    if (size < 0)
        return NULL;
    raw[size] = '\0';
    size_t room = (size_t)size + 1;
    for (const char *at = raw; *at; at++)
        room += *at == '{' ? length(runtime) : 0;
    char *text = allocate(room), *end = text;
    for (const char *at = raw; *at;) {
        const char *rest = after(at, "{runtime}");
        const size_t piece = rest ? length(runtime) : 1;
        copy(end, rest ? runtime : at, piece);
        end += piece;
        at = rest ? rest : at + 1;
    }
    return text;
}

const char *field(const char *text, const char *name)
{
    for (size_t size; text && *text; text += size + (text[size] != '\0')) {
        for (size = 0; text[size] && text[size] != '\n';)
            size++;
        char *line = after(text, name) ? allocate(size + 1) : NULL;
        if (line) {
            copy(line, text, size);
            return after(line, name);
        }
    }
    return NULL;
}

static bool names_loader(const Elf64_Ehdr *header, size_t size)
{
    const Elf64_Phdr *parts = (const void *)(header + 1);
    for (size_t i = 0; i < header->e_phnum && sizeof *header + (i + 1) * sizeof *parts <= size; i++)
        if (parts[i].p_type == PT_INTERP)
            return true;
    return false;
}

identity identify(const char *path)
{
    identity found = {.path = ""};
    union {
        unsigned char bytes[CTK_KEY_PAGE_SIZE];
        Elf64_Ehdr header;
    } page;
    struct stat status;
    char real[PATH_MAX];
    const long file = CALL(open, path, O_RDONLY | O_CLOEXEC);
    const long size = file < 0 ? file : CALL(read, file, &page, sizeof page);
    if (size >= (long)sizeof page.header && CALL(fstat, file, &status) == 0) {
        const long end =
            CALL(readlink, JOIN("/proc/self/fd/", decimal((uint64_t)file)), real, sizeof real - 1);
        real[end > 0 ? end : 0] = '\0';
        found.path = JOIN(real);
        found.is_arm = page.header.e_machine == EM_AARCH64;
        found.is_dynamic = names_loader(&page.header, (size_t)size);
        ctk_table_key(found.key, (uint64_t)status.st_size, (uint64_t)status.st_mtime, page.bytes,
                      (size_t)size);
    }
    CALL(close, file);
    return found;
}

char *find_entry(const identity *file)
{
    char *entry = *file->key ? read_text(JOIN(runtime, "/table/", file->key)) : NULL;
    return entry || !*file->key ? entry : read_text(JOIN(runtime, "/fetched/table/", file->key));
}
