/* The models in fixtures/zoo. Their weights are not stored, but follow from their shapes as in make_fixtures.py. */

#pragma once

#include <glib.h>

/* Writes a case's weights into the test's folder, and returns the path. In each line of its shapes.txt, "NAME LENGTH…",
 * what `pattern` matches is first replaced; an empty line is no weight. `pattern` may be NULL. */
const char *bkl_test_write_weights (const char *name, const char *zoo_case, const char *pattern,
                                    const char *replacement);

/* A case's file. The path lives until the end of the test. */
#define bkl_test_zoo_file(zoo_case, name) g_test_get_filename (G_TEST_DIST, "fixtures", "zoo", zoo_case, name, NULL)
