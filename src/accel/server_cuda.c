/* The compiler programs of an Arm CUDA toolkit. nvcc itself does little, and stays. */
#include "query.h"

#include "ctk/base/log.h"
#include "ctk/catalog/manifest.h"

#define BANNER "Cuda compilation tools, release "

/* The program's own: "release 12.4, V12.4.131". NULL if it has none. */
static const char *version_in(ctk_arena *arena, const char *file)
{
    CTK_SCOPED_ARENA(scratch);
    const ctk_bytes content = ctk_optional_bytes(&scratch, file);
    const char *banner = memmem(content.data, content.size, BANNER, strlen(BANNER));
    const char *version = banner ? ctk_after(strstr(banner, ", V"), ", V") : NULL;
    return version ? ctk_copy_n(arena, version, strspn(version, "0123456789.")) : NULL;
}

/* A manifest's label is not its compiler's version, so the series is searched. */
static bool plan_compiler(const ctk_query *query, const ctk_download *download,
                          ctk_catalog *catalog, ctk_blobs *blobs, ctk_error *err)
{
    ctk_arena *arena = query->arena;
    const ctk_strings labels = ctk_release_of(arena, catalog->releases, download->version).patches;
    ctk_manifest manifest = {0};
    CTK_EACH (label, labels) {
        ctk_manifest each;
        if (ctk_redist_read(catalog, "cuda", *label, &each, err))
            manifest = each;
        else if (!err->absent)
            return false;
        if (manifest.label &&
            ctk_equal(ctk_manifest_version(&manifest, "cuda_nvcc"), download->version))
            break;
    }
    if (!manifest.label)
        return ctk_fail(err, CTK_FAILED, "no redist manifest has nvcc %s", download->version);
    /* From CUDA 13, cicc has an archive of its own. */
    const ctk_strings keys =
        CTK_ARGV(arena, "cuda_nvcc", ctk_manifest_lists(&manifest, "libnvvm") ? "libnvvm" : NULL);
    CTK_EACH (key, keys) {
        ctk_manifest_entry entry;
        if (!ctk_manifest_find(arena, &manifest, *key, "linux-x86_64", manifest.label, &entry, err))
            return false;
        CTK_PUSH(arena, *blobs, entry.blob);
    }
    ctk_info("Fetching the host build of CUDA's compiler %s", download->version);
    return true;
}

bool ctk_serve_cuda(const ctk_query *query, ctk_error *err)
{
    ctk_arena *arena = query->arena;
    const char *name = ctk_path_name(query->path);
    const ctk_strings names = CTK_ARGV(arena, "cicc", "cudafe++", "fatbinary", "nvlink", "ptxas");
    const char *version = ctk_strings_have(names, name)
                              ? version_in(arena, ctk_query_file(query, query->path))
                              : NULL;
    if (!version)
        return true;
    const ctk_download download = {"nvidia", "fetched-cuda", plan_compiler, "nvcc", version};
    ctk_host_prefix programs;
    if (!ctk_query_fetch(query, &download, &programs, err))
        return false;
    if (!ctk_equal(version_in(arena, ctk_format(arena, "%s/usr/bin/%s", programs.path, name)),
                   version))
        return ctk_fail(err, CTK_FAILED, "no redist manifest has nvcc %s", version);
    return ctk_query_add(query, programs, NULL, err);
}
