/* Finds the directions in which the places that show a concept go beyond all others. docs/mending.md gives the method.
 */

#pragma once

#include "engine/formats/onnx/bkl-onnx-correction.h"

/* Some pictures' places, each as a row of channels and then zeros, up to a multiple of BKL_LANES. */
typedef struct
{
  GArray *rows;
  GArray *places; /* guint: each row's number among its picture's places */
  guint n_pictures;
  double n_places; /* for how many of those pictures' places the rows stand */
} BklPlaceSample;

/* Each of the plain pictures has equally many rows, and `means` has their mean row for each place. There are no
 * directions if nothing sets the marked places apart. */
void bkl_directions_fit (BklCorrection *correction, guint n_channels, const BklPlaceSample *marked,
                         const BklPlaceSample *plain, const float *means);
