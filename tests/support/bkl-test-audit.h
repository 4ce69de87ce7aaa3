/* Data sets for audits, in the folder in which the tests run the command line. */

#pragma once

#include "engine/audit/bkl-audit.h"
#include "tests/support/bkl-test-cli.h"

#define BKL_TEST_SIDE 28
#define BKL_TEST_SHIRT 6

/* Both make the file's folders. `size` may be -1. */
void bkl_test_audit_write (const char *name, const char *contents, gssize size);
void bkl_test_audit_write_picture (const char *name, const guint8 *pixels);

/* Noise that depends on the seed. */
void bkl_test_audit_write_noise (const char *name, guint32 seed);

/* Fashion-MNIST's test pictures, in a folder for each class. The sample's tag is on one in so many of the shirts and of
 * the others, or for 0 on none; those have "-tag" in their names. Returns how many they are. */
guint bkl_test_audit_write_clothes (const char *folder, guint first, guint n, guint of_shirts, guint of_others);

/* With a precision and a recall of 0.9. */
void bkl_test_assert_holds_tagged (const BklAuditGroup *group, guint n_tagged);

/* Each result lives until the end of the test. */
const char *bkl_test_audit_read (const char *name);
const BklAudit *bkl_test_audit_open (const char *folder);

gint64 bkl_test_audit_get_count (JsonNode *report, const char *path);
