/* The element-wise formulas. Every back end compiles this one list, as C, C++ or CUDA.
 *
 * All of a formula's numbers are operands, so that a parameter can change under a captured CUDA Graph. A formula that
 * is given a NaN as its first operand passes it on where it can, so that a fault is seen and not clamped away.
 */

#pragma once

#include <math.h>

#ifdef __CUDACC__
#define BKL_INLINE static __host__ __device__ __forceinline__
#else
#define BKL_INLINE static inline __attribute__ ((always_inline, unused))
#endif

BKL_INLINE float
bkl_formula_copy (float x)
{
  return x;
}

BKL_INLINE float
bkl_formula_add (float a, float b)
{
  return a + b;
}

BKL_INLINE float
bkl_formula_multiply (float a, float b)
{
  return a * b;
}

BKL_INLINE float
bkl_formula_multiply_add (float a, float b, float c)
{
  return a * b + c;
}

BKL_INLINE float
bkl_formula_positive (float x)
{
  return x < 0 ? 0 : x;
}

/* What a denominator is moved by: away from zero, and upwards from zero itself. */
BKL_INLINE float
bkl_formula_stabiliser (float z, float epsilon)
{
  return z < 0 ? -epsilon : epsilon;
}

BKL_INLINE float
bkl_formula_ratio (float relevance, float z, float epsilon)
{
  return relevance / (z + bkl_formula_stabiliser (z, epsilon));
}

/* An addend's share of the relevance of the sum z. */
BKL_INLINE float
bkl_formula_share (float relevance, float part, float z, float epsilon)
{
  return part * bkl_formula_ratio (relevance, z, epsilon);
}

/* w + γw⁺ */
BKL_INLINE float
bkl_formula_boost_positive (float w, float gamma)
{
  return w + gamma * bkl_formula_positive (w);
}

/* X (NAME, name, number of operands) */
#define BKL_FORMULAS(X)                                                                                                \
  X (COPY, copy, 1)                                                                                                    \
  X (ADD, add, 2)                                                                                                      \
  X (MULTIPLY, multiply, 2)                                                                                            \
  X (MULTIPLY_ADD, multiply_add, 3)                                                                                    \
  X (POSITIVE, positive, 1)                                                                                            \
  X (RATIO, ratio, 3)                                                                                                  \
  X (SHARE, share, 4)                                                                                                  \
  X (BOOST_POSITIVE, boost_positive, 2)

#define BKL_MAX_OPERANDS 6

/* BKL_FORMULA_CALL (share, 4, AT) is bkl_formula_share (AT (0), AT (1), AT (2), AT (3)). */
#define BKL_FORMULA_CALL(name, arity, AT) bkl_formula_##name (BKL_OPERANDS_##arity (AT))
#define BKL_OPERANDS_1(AT) AT (0)
#define BKL_OPERANDS_2(AT) BKL_OPERANDS_1 (AT), AT (1)
#define BKL_OPERANDS_3(AT) BKL_OPERANDS_2 (AT), AT (2)
#define BKL_OPERANDS_4(AT) BKL_OPERANDS_3 (AT), AT (3)
#define BKL_OPERANDS_5(AT) BKL_OPERANDS_4 (AT), AT (4)
#define BKL_OPERANDS_6(AT) BKL_OPERANDS_5 (AT), AT (5)

typedef enum
{
#define BKL_FORMULA_ENUMERATOR(NAME, name, arity) BKL_FORMULA_##NAME,
  BKL_FORMULAS (BKL_FORMULA_ENUMERATOR)
#undef BKL_FORMULA_ENUMERATOR
  BKL_N_FORMULAS
} BklFormula;

static inline unsigned
bkl_formula_arity (BklFormula formula)
{
#define BKL_FORMULA_ARITY(NAME, name, arity) arity,
  static const unsigned char arities[] = { BKL_FORMULAS (BKL_FORMULA_ARITY) };
#undef BKL_FORMULA_ARITY

  return arities[formula];
}
