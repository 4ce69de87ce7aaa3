/* PyTorch's common modules, each as the nodes that an export would give. */

#pragma once

#include "engine/zoo/bkl-assembly.h"

/* PyTorch's default, for all norms. */
#define BKL_NORM_EPSILON 1e-5

/* A square convolution that is padded by half its size. */
BklTensor *bkl_blocks_conv (BklAssembly *assembly, const char *module, BklTensor *x, gint64 stride, gint64 groups);

/* A convolution whose windows lie side by side. */
BklTensor *bkl_blocks_patch_conv (BklAssembly *assembly, const char *module, BklTensor *x);

/* Along the last axis. */
BklTensor *bkl_blocks_dense (BklAssembly *assembly, const char *module, BklTensor *x);
BklTensor *bkl_blocks_layer_norm (BklAssembly *assembly, const char *module, BklTensor *x, double epsilon);

BklTensor *bkl_blocks_batch_norm (BklAssembly *assembly, const char *module, BklTensor *x, double epsilon);

/* `name` is transformers' or timm's word for it, or NULL for none. */
BklTensor *bkl_blocks_activation (BklAssembly *assembly, const char *module, const char *name, BklTensor *x);

/* Times a parameter, if the module has it. */
BklTensor *bkl_blocks_layer_scale (BklAssembly *assembly, const char *module, const char *parameter, BklTensor *x);

/* A length of 0 is the input's. */
BklTensor *bkl_blocks_reshape (BklAssembly *assembly, const char *module, BklTensor *x, const gint64 *dims, guint rank);
BklTensor *bkl_blocks_transpose (BklAssembly *assembly, const char *module, BklTensor *x, const gint64 *order,
                                 guint rank);
BklTensor *bkl_blocks_concat (BklAssembly *assembly, const char *module, BklTensor *a, BklTensor *b, gint64 axis);

/* Python's x[start:end:step] along one axis. G_MAXINT32 is past any end. */
BklTensor *bkl_blocks_slice (BklAssembly *assembly, const char *module, BklTensor *x, gint64 axis, gint64 start,
                             gint64 end, gint64 step);

/* `type` is a reduction such as "ReduceMean". The axes stay if `keeps`. */
BklTensor *bkl_blocks_reduce (BklAssembly *assembly, const char *module, const char *type, BklTensor *x,
                              const gint64 *axes, guint n_axes, gboolean keeps);

/* The children of a module that squeezes and excites. */
typedef struct
{
  const char *reduce, *activation, *expand;
} BklExcitationNames;

BklTensor *bkl_blocks_excite (BklAssembly *assembly, const char *module, const BklExcitationNames *names,
                              const char *activation, const char *gate, BklTensor *x);

/* timm's, as the config's global_pool chooses it. The output keeps its four axes. */
BklTensor *bkl_blocks_global_pool (BklAssembly *assembly, const char *module, BklTensor *x);

/* The last layer, of a row of features. Without one, these become the output pooler_output. */
BklTensor *bkl_blocks_head (BklAssembly *assembly, const char *module, BklTensor *x);
