/* Paths, names, versions, quoting and JSON as text. */
#include "ctk/base/json.h"
#include "ctk/base/names.h"
#include "ctk/base/parallel.h"
#include "ctk/base/path.h"
#include "ctk/base/process.h"
#include "ctk/base/version.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static void paths_are_made_normal(void **state)
{
    (void)state;
    CTK_SCOPED_ARENA(arena);
    bool escaped = true;
    assert_string_equal(ctk_path_normal(&arena, "./a//b/../c/", &escaped), "a/c");
    assert_false(escaped);
    assert_string_equal(ctk_path_normal(&arena, "a/../../b", &escaped), "b");
    assert_true(escaped);
    assert_string_equal(ctk_path_relative(&arena, "a/b", "a/bc/d"), "../bc/d");
    assert_string_equal(ctk_path_relative(&arena, "a/b", ""), "../..");
    assert_string_equal(ctk_path_relative(&arena, "", "a"), "a");
    assert_false(ctk_path_is_inside("a/bc", "a/b"));
}

static void only_plain_relative_paths_are_confined(void **state)
{
    (void)state;
    const char *const refused[] = {"", "/a", "..", "../a", "a/..", "a/../b", "a\nb", "a\x1b"};
    for (size_t i = 0; i < CTK_COUNT(refused); i++)
        assert_false(ctk_path_is_confined(refused[i]));
    assert_true(ctk_path_is_confined("./a/..b/c../d e"));
}

static const char *read_link(ctk_arena *arena, const char *path, const void *context)
{
    (void)arena;
    (void)context;
    const char *const links[][2] = {{"lib", "usr/lib"}, {"usr/lib/x", "/etc/x"}, {"loop", "loop"}};
    for (size_t i = 0; i < CTK_COUNT(links); i++)
        if (ctk_equal(path, links[i][0]))
            return links[i][1];
    return NULL;
}

static void links_are_followed_as_in_a_chroot(void **state)
{
    (void)state;
    CTK_SCOPED_ARENA(arena);
    bool escaped = true;
    assert_string_equal(ctk_path_resolve(&arena, "lib/../y", read_link, NULL, &escaped), "usr/y");
    assert_false(escaped);
    assert_string_equal(ctk_path_resolve(&arena, "lib/x/y", read_link, NULL, &escaped), "etc/x/y");
    assert_true(escaped);
    assert_null(ctk_path_resolve(&arena, "loop/a", read_link, NULL, NULL));
}

static void near_names_come_closest_first(void **state)
{
    (void)state;
    CTK_SCOPED_ARENA(arena);
    ctk_strings known = CTK_ARGV(&arena, "cusparselt", "cublas", "cusparse", "npp");
    assert_string_equal(ctk_join(&arena, ctk_near_names(&arena, "cuSparce", known), " "),
                        "cusparse cusparselt");
    assert_int_equal(ctk_near_names(&arena, "tensorflow", known).count, 0);
    assert_true(ctk_same_name("JetPack 6.2", "jetpack-6.2"));
    assert_false(ctk_same_name("jetpack-62", "jetpack-6.2"));
}

static void versions_sort_as_debian_does(void **state)
{
    (void)state;
    const char *const rising[] = {"1.0~~", "1.0~rc1", "1.0", "1.0-1", "1.0-1+b1",
                                  "1.0a",  "1.0+x",   "1.9", "1.10",  "1.99999999999999999999",
                                  "1:0.1"};
    for (size_t i = 1; i < CTK_COUNT(rising); i++)
        assert_true(ctk_version_compare(rising[i - 1], rising[i]) < 0);
    assert_int_equal(ctk_version_compare("0:1.01", "1.1-0"), 0);
}

static void a_quoted_word_reaches_the_shell_unchanged(void **state)
{
    (void)state;
    CTK_SCOPED_ARENA(arena);
    const char *const texts[] = {"", "a b", "it's", "$(echo x) `y` \\ \" * ~ #", "a\nb", "a=b"};
    for (size_t i = 0; i < CTK_COUNT(texts); i++) {
        const char *command =
            ctk_format(&arena, "printf '[%%s]' %s", ctk_quote_shell(&arena, texts[i]));
        ctk_outcome outcome;
        ctk_error err;
        assert_true(ctk_process_run(
            &arena, &(ctk_process){.argv = CTK_ARGV(&arena, "sh", "-c", command)}, &outcome, &err));
        assert_string_equal(outcome.output.data, ctk_format(&arena, "[%s]", texts[i]));
    }
    assert_string_equal(ctk_quote_cmake(&arena, "${a}\"\\"), "\"\\${a}\\\"\\\\\"");
    assert_string_equal(ctk_quote_json(&arena, "a\"\n"), "\"a\\\"\\n\"");
}

static void sizes_past_four_gibibytes_stay_exact(void **state)
{
    (void)state;
    CTK_SCOPED_ARENA(arena);
    cJSON *document = NULL;
    ctk_error err;
    uint64_t size = 0;
    assert_true(ctk_json_parse(&arena,
                               ctk_bytes_of("{\"a\": \"5600000001\", \"b\": 1.5, \"c\": -1}"), "x",
                               CTK_USAGE, &document, &err));
    assert_false(ctk_json_u64(document, "b", &size));
    assert_false(ctk_json_u64(document, "c", &size));
    assert_true(ctk_json_u64(document, "a", &size));
    ctk_json_add_u64(document, "d", size);
    assert_non_null(strstr(ctk_json_text(&arena, document), "\n  \"d\": 5600000001\n"));
    assert_string_equal(ctk_human_size(&arena, size), "5.6 GB");
}

static void a_quota_lowers_the_core_count(void **state)
{
    (void)state;
    assert_int_equal(ctk_cores_within_quota(64, "150000 100000\n"), 2);
    assert_int_equal(ctk_cores_within_quota(2, "800000 100000\n"), 2);
    assert_int_equal(ctk_cores_within_quota(64, "max 100000\n"), 64);
    assert_int_equal(ctk_cores_within_quota(64, ""), 64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_are_made_normal),
        cmocka_unit_test(only_plain_relative_paths_are_confined),
        cmocka_unit_test(links_are_followed_as_in_a_chroot),
        cmocka_unit_test(near_names_come_closest_first),
        cmocka_unit_test(versions_sort_as_debian_does),
        cmocka_unit_test(a_quoted_word_reaches_the_shell_unchanged),
        cmocka_unit_test(sizes_past_four_gibibytes_stay_exact),
        cmocka_unit_test(a_quota_lowers_the_core_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
