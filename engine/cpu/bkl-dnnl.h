/* All that differs between the C interfaces of oneDNN 2 and 3. In version 2 a memory descriptor is a struct, and an
 * operation has a descriptor of its own. In version 3 the first is opaque and the second is gone. */

#pragma once

#include <glib.h>
#include <oneapi/dnnl/dnnl.h>

#if DNNL_VERSION_MAJOR >= 3
typedef struct dnnl_memory_desc BklDnnlLayout;
#else
typedef dnnl_memory_desc_t BklDnnlLayout;
#endif

/* A layout in blocks: index i of an axis is split among that axis's inner blocks, and what is left takes its stride. */
typedef struct
{
  const dnnl_dim_t *strides, *block_lengths, *block_axes;
  int n_blocks;
} BklDnnlBlocks;

/* A convolution in two dimensions. Dilations count the gaps, so 0 means none. */
typedef struct
{
  const BklDnnlLayout *x, *weights, *bias, *y;
  dnnl_dims_t strides, dilations, pad_before, pad_after;
} BklDnnlConv;

static inline void
bkl_dnnl_layout_free (BklDnnlLayout *layout)
{
#if DNNL_VERSION_MAJOR >= 3
  dnnl_memory_desc_destroy (layout);
#else
  g_free (layout);
#endif
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklDnnlLayout, bkl_dnnl_layout_free)

/* A layout of floats with `strides` or, if that is NULL, the one that `tag` names. If oneDNN refuses it, the result is
 * NULL, which oneDNN refuses in turn where it is used. */
static inline BklDnnlLayout *
bkl_dnnl_layout_new (int rank, const dnnl_dim_t *dims, const dnnl_dim_t *strides, dnnl_format_tag_t tag)
{
  dnnl_dims_t all_dims = { 0 }, all_strides = { 0 };
  g_autoptr (BklDnnlLayout) layout = NULL;
  dnnl_status_t status;

  memcpy (all_dims, dims, rank * sizeof *dims);
  if (strides != NULL)
    memcpy (all_strides, strides, rank * sizeof *strides);
#if DNNL_VERSION_MAJOR >= 3
  status = strides != NULL ? dnnl_memory_desc_create_with_strides (&layout, rank, all_dims, dnnl_f32, all_strides)
                           : dnnl_memory_desc_create_with_tag (&layout, rank, all_dims, dnnl_f32, tag);
#else
  layout = g_new (BklDnnlLayout, 1);
  status = strides != NULL ? dnnl_memory_desc_init_by_strides (layout, rank, all_dims, dnnl_f32, all_strides)
                           : dnnl_memory_desc_init_by_tag (layout, rank, all_dims, dnnl_f32, tag);
#endif
  return status == dnnl_success ? g_steal_pointer (&layout) : NULL;
}

/* FALSE if the layout is of an opaque kind. `blocks` points into `layout`. */
static inline gboolean
bkl_dnnl_layout_get_blocks (const BklDnnlLayout *layout, BklDnnlBlocks *blocks)
{
#if DNNL_VERSION_MAJOR >= 3
  dnnl_format_kind_t kind;

  return dnnl_memory_desc_query (layout, dnnl_query_format_kind, &kind) == dnnl_success && kind == dnnl_blocked
         && dnnl_memory_desc_query (layout, dnnl_query_strides, &blocks->strides) == dnnl_success
         && dnnl_memory_desc_query (layout, dnnl_query_inner_blks, &blocks->block_lengths) == dnnl_success
         && dnnl_memory_desc_query (layout, dnnl_query_inner_idxs, &blocks->block_axes) == dnnl_success
         && dnnl_memory_desc_query (layout, dnnl_query_inner_nblks_s32, &blocks->n_blocks) == dnnl_success;
#else
  const dnnl_blocking_desc_t *blocking = &layout->format_desc.blocking;

  *blocks = (BklDnnlBlocks){ blocking->strides, blocking->inner_blks, blocking->inner_idxs, blocking->inner_nblks };
  return layout->format_kind == dnnl_blocked;
#endif
}

static inline dnnl_status_t
bkl_dnnl_describe_forward (dnnl_primitive_desc_t *result, dnnl_engine_t engine, const BklDnnlConv *c,
                           const_dnnl_primitive_attr_t attributes)
{
#if DNNL_VERSION_MAJOR >= 3
  return dnnl_convolution_forward_primitive_desc_create (
      result, engine, dnnl_forward_inference, dnnl_convolution_direct, c->x, c->weights, c->bias, c->y, c->strides,
      c->dilations, c->pad_before, c->pad_after, attributes);
#else
  dnnl_convolution_desc_t operation;
  dnnl_status_t status = dnnl_dilated_convolution_forward_desc_init (
      &operation, dnnl_forward_inference, dnnl_convolution_direct, c->x, c->weights, c->bias, c->y, c->strides,
      c->dilations, c->pad_before, c->pad_after);

  return status != dnnl_success ? status : dnnl_primitive_desc_create (result, &operation, attributes, engine, NULL);
#endif
}

static inline dnnl_status_t
bkl_dnnl_describe_backward (dnnl_primitive_desc_t *result, dnnl_engine_t engine, const BklDnnlConv *c,
                            const_dnnl_primitive_attr_t attributes)
{
#if DNNL_VERSION_MAJOR >= 3
  return dnnl_convolution_backward_data_primitive_desc_create (result, engine, dnnl_convolution_direct, c->x,
                                                               c->weights, c->y, c->strides, c->dilations,
                                                               c->pad_before, c->pad_after, NULL, attributes);
#else
  dnnl_convolution_desc_t operation;
  dnnl_status_t status =
      dnnl_dilated_convolution_backward_data_desc_init (&operation, dnnl_convolution_direct, c->x, c->weights, c->y,
                                                        c->strides, c->dilations, c->pad_before, c->pad_after);

  return status != dnnl_success ? status : dnnl_primitive_desc_create (result, &operation, attributes, engine, NULL);
#endif
}

static inline dnnl_status_t
bkl_dnnl_describe_matmul (dnnl_primitive_desc_t *result, dnnl_engine_t engine, const BklDnnlLayout *a,
                          const BklDnnlLayout *b, const BklDnnlLayout *out, const_dnnl_primitive_attr_t attributes)
{
#if DNNL_VERSION_MAJOR >= 3
  return dnnl_matmul_primitive_desc_create (result, engine, a, b, NULL, out, attributes);
#else
  dnnl_matmul_desc_t operation;
  dnnl_status_t status = dnnl_matmul_desc_init (&operation, a, b, NULL, out);

  return status != dnnl_success ? status : dnnl_primitive_desc_create (result, &operation, attributes, engine, NULL);
#endif
}
