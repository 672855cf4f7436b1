// SPDX-License-Identifier: MIT
#include "libkfdprof/counters/expr/program.h"

#include "common/util.h"

/* Everything here is inlined into each vector width's copy of the interpreter. */
#define kernel static inline __attribute__((always_inline))

kernel double raw_sum(const uint64_t *raw, size_t count)
{
	uint64_t sum = 0, any_bits = 0;
	double wide = 0;

	for (size_t i = 0; i < count; i++) {
		sum += raw[i];
		any_bits |= raw[i];
	}
	if (likely(!__builtin_mul_overflow(any_bits, count, &any_bits)))
		return (double)sum;
	for (size_t i = 0; i < count; i++)
		wide += (double)raw[i];
	return wide;
}

kernel double raw_min(const uint64_t *raw, size_t count)
{
	uint64_t least = UINT64_MAX;

	for (size_t i = 0; i < count; i++)
		least = MIN(least, raw[i]);
	return (double)least;
}

kernel double raw_max(const uint64_t *raw, size_t count)
{
	uint64_t most = 0;

	for (size_t i = 0; i < count; i++)
		most = MAX(most, raw[i]);
	return (double)most;
}

kernel void load(double *restrict to, const uint64_t *restrict raw, size_t count)
{
	for (size_t i = 0; i < count; i++)
		to[i] = (double)raw[i];
}

/* Sums are taken in order, so that they round the same at every vector width. */
kernel void reduce_groups(enum kp_op op, const struct kp_step *step, double *values)
{
	const uint32_t *members = step->groups->members;
	const double *from = values + step->a;

	for (uint32_t group = 0, first = 0; group < step->count; group++) {
		uint32_t end = step->groups->ends[group];
		double result = from[members[first]];

		for (uint32_t i = first + 1; i < end; i++) {
			double value = from[members[i]];

			if (op == KP_OP_MIN)
				result = MIN(result, value);
			else if (op == KP_OP_MAX)
				result = MAX(result, value);
			else
				result += value;
		}
		values[step->to + group] = op == KP_OP_AVERAGE ? result / (end - first) : result;
		first = end;
	}
}

kernel double arithmetic(enum kp_op op, double a, double b)
{
	switch (op) {
	case KP_OP_ADD:
		return a + b;
	case KP_OP_SUBTRACT:
		return a - b;
	case KP_OP_MULTIPLY:
		return a * b;
	default:
		/* Written without a branch, and without dividing by zero, so that it vectorises. */
		return (b == 0 ? 0 : a) / (b + (b == 0));
	}
}

kernel void combine(enum kp_op op, const struct kp_step *step, double *values)
{
	const double *restrict a = values + step->a, *restrict b = values + step->b;
	double *restrict to = values + step->to;
	size_t count = step->count;

	if (count == 1) {
		*to = arithmetic(op, *a, *b);
	} else if (step->a_count == 1) {
		for (size_t i = 0; i < count; i++)
			to[i] = arithmetic(op, *a, b[i]);
	} else if (step->b_count == 1) {
		for (size_t i = 0; i < count; i++)
			to[i] = arithmetic(op, a[i], *b);
	} else {
		for (size_t i = 0; i < count; i++)
			to[i] = arithmetic(op, a[i], b[i]);
	}
}

kernel void run_steps(const struct kp_step *steps, size_t count, const uint64_t *raw,
		      double *values)
{
	for (const struct kp_step *step = steps; step < steps + count; step++) {
		switch (step->op) {
		case KP_OP_CONSTANT:
			values[step->to] = step->constant;
			break;
		case KP_OP_LOAD:
			load(values + step->to, raw + step->a, step->count);
			break;
		case KP_OP_RAW_SUM:
			values[step->to] = raw_sum(raw + step->a, step->a_count);
			break;
		case KP_OP_RAW_MIN:
			values[step->to] = raw_min(raw + step->a, step->a_count);
			break;
		case KP_OP_RAW_MAX:
			values[step->to] = raw_max(raw + step->a, step->a_count);
			break;
		case KP_OP_SUM:
		case KP_OP_MIN:
		case KP_OP_MAX:
		case KP_OP_AVERAGE:
			reduce_groups(step->op, step, values);
			break;
		case KP_OP_ADD:
			combine(KP_OP_ADD, step, values);
			break;
		case KP_OP_SUBTRACT:
			combine(KP_OP_SUBTRACT, step, values);
			break;
		case KP_OP_MULTIPLY:
			combine(KP_OP_MULTIPLY, step, values);
			break;
		case KP_OP_DIVIDE:
			combine(KP_OP_DIVIDE, step, values);
			break;
		}
	}
}

#ifdef __x86_64__
__attribute__((target("avx512f,avx512dq,avx512vl"))) static void
run_avx512(const struct kp_step *steps, size_t count, const uint64_t *raw, double *values)
{
	run_steps(steps, count, raw, values);
}

__attribute__((target("avx2"))) static void run_avx2(const struct kp_step *steps, size_t count,
						     const uint64_t *raw, double *values)
{
	run_steps(steps, count, raw, values);
}
#endif

void kp_program_run(const struct kp_step *steps, size_t count, const uint64_t *raw, double *values)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
		run_avx512(steps, count, raw, values);
	else if (__builtin_cpu_supports("avx2"))
		run_avx2(steps, count, raw, values);
	else
#endif
		run_steps(steps, count, raw, values);
}
