/* Looks at a classifier's places beside the backward pass: what those of an early layer hold, and how those of a late
 * one move the answer. Audits find concepts from this. */

#pragma once

#include "engine/model/bkl-model.h"
#include "engine/passes/bkl-plan.h"
#include "engine/program/bkl-record.h"

/* Where a tensor's places lie in the picture. */
typedef struct
{
  guint n_places, n_channels, width, height;
  gint64 step; /* between two channels of a place, among the tensor's values */
  int *cells;  /* for each place row · width + column, or −1 as for a class token */
} BklPlaces;

void bkl_places_init (BklPlaces *places, const BklTensor *tensor);
void bkl_places_clear (BklPlaces *places);

/* One place's channels, from the tensor's values. */
void bkl_places_copy_row (const BklPlaces *places, const float *values, guint place, float *row);

/* Whether it has rows, columns and channels. */
gboolean bkl_probe_can_see (const BklTensor *tensor);

/* There are none for a detector, a segmenter, or a network without such a tensor. */
BklTaps bkl_probe_find_taps (const BklModel *model);

/* A row for each picture. It has the channels of each seen place, and then each pushed place's push: gradient · (value
 * − the picture's mean value), which is what it adds to the lead, to the first order. `gradient` is the lead's. */
BklView bkl_probe_record (BklRecorder *recorder, const BklTaps *taps, const BklView *trace, BklView gradient);

/* The largest logit that has no weight in the start, or −1. The lead is the start's sum less that one. */
int bkl_probe_find_rival (const float *start, const float *logits, guint n_logits);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BklPlaces, bkl_places_clear)
