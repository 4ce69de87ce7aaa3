/* What each kind of job does. All are a BklLibWork. */

#pragma once

#include "app/lib/bkl-lib-job.h"

gboolean bkl_lib_open (BklLibState *state, BacklitJob *job, GError **error);
gboolean bkl_lib_predict (BklLibState *state, BacklitJob *job, GError **error);
gboolean bkl_lib_explain (BklLibState *state, BacklitJob *job, GError **error);
gboolean bkl_lib_account (BklLibState *state, BacklitJob *job, GError **error);
gboolean bkl_lib_save (BklLibState *state, BacklitJob *job, GError **error);
