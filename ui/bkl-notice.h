/* A bar with a plain message of any length, and a button. It is hidden while it has no message. */

#pragma once

#include <adwaita.h>

#define BKL_TYPE_NOTICE (bkl_notice_get_type ())
G_DECLARE_FINAL_TYPE (BklNotice, bkl_notice, BKL, NOTICE, AdwBin)

void bkl_notice_set_message (BklNotice *self, const char *message);

/* All of the strings, one to a line. */
void bkl_notice_set_messages (BklNotice *self, const GPtrArray *messages);

/* The label has a mnemonic. With NULL there is no button. */
void bkl_notice_set_button (BklNotice *self, const char *label, const char *action_name);
