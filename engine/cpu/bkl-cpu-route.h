/* A route is the way in which a convolution or its transpose is computed. It fixes the layout of the packed weights,
 * so PACK and CONV look up the same one. */

#pragma once

#include "engine/cpu/bkl-cpu-primitive.h"

typedef enum
{
  BKL_ROUTE_FORWARD,

  /* The transpose, in three ways. oneDNN's forward kernels are its best, so the first two use them. */
  BKL_ROUTE_FLIPPED,  /* at stride 1, a convolution with the weights turned round */
  BKL_ROUTE_COLUMNS,  /* a 1 × 1 convolution into channels for every tap, which bkl_cpu_fold_columns() adds up */
  BKL_ROUTE_BACKWARD, /* a backward pass as such */
} BklRouteKind;

typedef struct
{
  BklRouteKind kind;
  gboolean through_panels; /* or else through oneDNN */
  BklWindow window;        /* as they see it */
  int threads;
  gint64 packed_length;
  BklDnnlDescription *description; /* oneDNN's, without a bias */
} BklCpuRoute;

/* An empty cache of routes, for BklCpu. */
GHashTable *bkl_cpu_routes_new (void);

/* The route lasts as long as the device. */
const BklCpuRoute *bkl_cpu_route_find (BklCpu *cpu, const BklWindow *window, gboolean transposed, GError **error);

/* The axes are (groups,) outputs, inputs, rows and columns of the route's window. The first exists if groups > 1. */
const BklDnnlLayout *bkl_cpu_route_get_weights (const BklCpuRoute *route);

/* Describes the route's primitive. The caller destroys `description`. */
dnnl_status_t bkl_cpu_route_describe (const BklCpuRoute *route, const BklCpu *cpu, gboolean bias,
                                      BklDnnlDescription **description);
