/* The built-in data agrees with itself, and the layouts place what they should. */
#include "ctk/base/embedded.h"
#include "ctk/base/path.h"
#include "ctk/catalog/components.h"
#include "ctk/catalog/data.h"
#include "ctk/catalog/profile.h"
#include "ctk/catalog/releases.h"
#include "ctk/plan/layout.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static void assert_components_known(ctk_components table, ctk_strings names)
{
    CTK_EACH (name, names) {
        const ctk_component *component = ctk_component_named(table, *name);
        assert_string_equal(component ? component->name : "unknown", *name);
    }
}

static void every_profile_names_what_exists(void **state)
{
    (void)state;
    CTK_SCOPED_ARENA(arena);
    ctk_components table = ctk_components_load(&arena);
    ctk_releases releases = ctk_releases_load(&arena);
    ctk_strings names = ctk_data_names(&arena, "boards");
    assert_int_not_equal(names.count, 0);
    CTK_EACH (name, names) {
        ctk_profile profile;
        ctk_error err;
        assert_true(ctk_profile_load(&arena, *name, &profile, &err));
        const cJSON *set = ctk_data(&arena, ctk_path_join(&arena, "cuda", profile.cuda));
        assert_true(set || ctk_strings_have(ctk_release_labels(&arena, releases), profile.cuda));
        assert_components_known(table, ctk_json_keys(&arena, ctk_json_get(set, "components")));
        const cJSON *own = ctk_json_get(profile.data, "components");
        const cJSON *entry;
        assert_components_known(table, ctk_json_keys(&arena, own));
        cJSON_ArrayForEach (entry, own)
            assert_components_known(table, ctk_json_strings(&arena, entry, "needs"));
    }
}

static void every_component_answers_to_its_name_and_has_known_needs(void **state)
{
    (void)state;
    CTK_SCOPED_ARENA(arena);
    ctk_components table = ctk_components_load(&arena);
    assert_components_known(table, ctk_component_names(&arena, table));
    CTK_EACH (component, table)
        assert_components_known(table, ctk_component_needs(&arena, component, "13.0"));
    assert_string_equal(ctk_component_named(table, "cuda_nvcc")->name, "nvcc");
    assert_string_equal(ctk_component_of_library(table, "libcublasLt_static.a")->name, "cublas");
    assert_string_equal(ctk_component_of_library(table, "libcusparseLt.so.0")->name, "cusparselt");
    assert_null(ctk_component_of_library(table, "libcurl.so"));
}

static void gpus_are_read_however_they_are_typed(void **state)
{
    (void)state;
    CTK_SCOPED_ARENA(arena);
    const char *const cases[][2] = {
        {"SM_87", "sm_87"}, {"sm87", "sm_87"},        {" 8.7", "sm_87"},   {"compute_72", "sm_72"},
        {"9", "sm_90"},     {"12.0", "sm_120"},       {"100f", "sm_100f"}, {"Orin Nano", "sm_87"},
        {"8.7.1", NULL},    {"8.10", NULL},           {"sm_", NULL},       {"87x", NULL},
        {"8700", NULL},     {"jetson-nano", "sm_53"},
    };
    for (size_t i = 0; i < CTK_COUNT(cases); i++) {
        ctk_strings names;
        ctk_error err;
        assert_int_equal(ctk_gpu_names(&arena, cases[i][0], &names, &err), cases[i][1] != NULL);
        if (cases[i][1])
            assert_string_equal(names.items[0], cases[i][1]);
    }
}

static const ctk_layout *layout_named(ctk_arena *arena, const char *name)
{
    const ctk_target target = {.target_dir = "T",
                               .triplet = "aarch64-linux-gnu",
                               .host_triplet = "x86_64-linux-gnu",
                               .cuda = "12.4"};
    const ctk_archive archive = {.name = "NAME", .layout = name};
    const ctk_layout *layout = NULL;
    ctk_error err;
    assert_true(ctk_archive_layout(arena, &target, &archive, &layout, &err));
    return layout;
}

static void members_go_where_their_layout_says(void **state)
{
    (void)state;
    CTK_SCOPED_ARENA(arena);
    const char *const cases[][3] = {
        {"redist-nvcc", "top/bin/nvcc", "bin/nvcc.real"},
        {"redist-nvcc", "top/include/crt/a.h", "T/include/crt/a.h"},
        {"redist-nvcc", "top/lib/libnvptxcompiler_static.a", "left out"},
        {"redist-target", "top/bin/nvcc", "left out"},
        {"redist-target", "top/LICENSE", "share/licenses/NAME/LICENSE"},
        {"redist-target", "top/samples/x/lib/a.so", "left out"},
        {"redist-target", "top/lib/libcudart_static.a", "T/lib/libcudart_static.a"},
        {"redist-target", "top/lib/libcufft_static_nocallback.a", "left out"},
        {"redist-target", "top/lib/cmake/cudss/cudss-static-targets-release.cmake", "left out"},
        {"debian-cuda-host", "usr/lib/nvidia-cuda-toolkit/bin/g++", "left out"},
        {"gcc", "lib/x86_64-linux-gnu/libz.so.1", "gcc/lib/libz.so.1"},
        {"sysroot", "lib/aarch64-linux-gnu/libc.so.6",
         "sysroot/usr/lib/aarch64-linux-gnu/libc.so.6"},
        {"sysroot", "usr/local/cuda-12.6/lib64/libcudart.so", "left out"},
    };
    for (size_t i = 0; i < CTK_COUNT(cases); i++) {
        const char *place =
            ctk_layout_place(&arena, layout_named(&arena, cases[i][0]), cases[i][1]);
        assert_string_equal(place ? place : "left out", cases[i][2]);
    }
}

static void a_root_is_entered_only_where_something_may_be_wanted(void **state)
{
    (void)state;
    CTK_SCOPED_ARENA(arena);
    const ctk_filter *filter = &layout_named(&arena, "rootfs")->filter;
    assert_true(filter->wants("etc/", filter->context));
    assert_true(filter->wants("usr/local/include/", filter->context));
    assert_false(filter->wants("proc/", filter->context));
    assert_false(filter->wants("etc/ssh/", filter->context));
    assert_false(filter->wants("usr/local/cuda-12.6/", filter->context));
}

static void every_file_is_json(void **state)
{
    (void)state;
    for (const ctk_embedded_file *file = ctk_embedded_files; file->path; file++) {
        CTK_SCOPED_ARENA(arena);
        cJSON *document;
        ctk_error err;
        if (ctk_glob("profiles/*.json", file->path) &&
            !ctk_json_parse(&arena, file->content, file->path, CTK_FAILED, &document, &err))
            fail_msg("%s", err.cause);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_file_is_json),
        cmocka_unit_test(every_profile_names_what_exists),
        cmocka_unit_test(every_component_answers_to_its_name_and_has_known_needs),
        cmocka_unit_test(gpus_are_read_however_they_are_typed),
        cmocka_unit_test(members_go_where_their_layout_says),
        cmocka_unit_test(a_root_is_entered_only_where_something_may_be_wanted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
