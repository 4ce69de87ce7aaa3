/* Pools each layer's relevance on the device, so that one small report, and no layer's tensor, comes to the host. */

#pragma once

#include "engine/fold/bkl-network.h"
#include "engine/passes/bkl-account.h"
#include "engine/program/bkl-record.h"

typedef struct BklObserver BklObserver;

BklObserver *bkl_observer_new (BklRecorder *recorder, const BklNetwork *network);
void bkl_observer_free (BklObserver *observer);

/* What arrives at one of a layer's outputs, leaves for one of its inputs, or is absorbed in it. */
void bkl_observer_watch (BklObserver *observer, guint layer, const BklTensor *output, BklView view);
void bkl_observer_watch_leaving (BklObserver *observer, guint layer, const BklTensor *input, BklView view);
void bkl_observer_watch_absorbed (BklObserver *observer, guint layer, BklView view);
void bkl_observer_watch_apart (BklObserver *observer, guint layer, BklView view);

/* Records the report: a row for each picture. */
BklView bkl_observer_finish (BklObserver *observer, gint64 pictures);

/* An entry for each layer, from one picture's row. Free them with bkl_entries_free(). */
BklEntry *bkl_observer_read (const BklObserver *observer, const float *row, gboolean with_account);

/* The map of a whole tensor that is on the host already. The caller frees its values. */
BklMap bkl_observer_pool (const BklTensor *tensor, const float *values);

/* The same without values. */
BklMap bkl_observer_lay_out (const BklTensor *tensor);

/* For each of a tensor's elements, the cell of its map that it goes to, or −1. */
BklArray *bkl_observer_find_cells (const BklTensor *tensor);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklObserver, bkl_observer_free)
