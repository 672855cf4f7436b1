// SPDX-License-Identifier: MIT
#include "libkfdprof/counters/expr/compile.h"

#include <search.h>

#include <kfdprof/claim.h>

#define MAX_ARRAY_LENGTH (1U << 24)

/* Each level of brackets holds at most a pending sum and a pending product. */
#define STACK_SIZE (2 * KP_MAX_NESTING + 4)

/* What identifies a result. Compared as bytes, so it has no padding. */
struct key {
	enum {
		KEY_STEP,
		KEY_SELECTION,
		KEY_EVENT,
		KEY_DEFINITION
	} kind;
	uint32_t op;
	union {
		struct kfdprof_event event;
		struct {
			uint64_t a, b, dims, place;
		};
	};
};

struct known {
	struct key key;
	struct kp_operand result;
};

static int compare_keys(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct key));
}

static bool recall(const struct kp_compiler *compiler, const struct key *key,
		   struct kp_operand *out)
{
	struct known **found = tfind(key, &compiler->known, compare_keys);

	if (found)
		*out = (*found)->result;
	return found;
}

static int remember(struct kp_compiler *compiler, const struct key *key,
		    const struct kp_operand *result)
{
	struct known *known =
		kp_pool_copy(&compiler->scratch, &(struct known){ *key, *result }, sizeof(*known));

	if (!known || !tsearch(known, &compiler->known, compare_keys))
		return no_memory(compiler->error);
	return 0;
}

/* Makes @out the next part of an array that is @length long so far. */
static int allot(struct kp_compiler *compiler, size_t *length, const struct kp_shape *shape,
		 struct kp_operand *out)
{
	*out = (struct kp_operand){ .shape = shape, .offset = *length };
	*length += shape->public.count;
	if (*length > MAX_ARRAY_LENGTH)
		return failure(compiler->error, -E2BIG, "the counters need more than %u values",
			       MAX_ARRAY_LENGTH);
	return 0;
}

static int emit(struct kp_compiler *compiler, const struct key *key, struct kp_step step,
		const struct kp_shape *shape, struct kp_operand *out)
{
	struct kfdprof_plan *plan = compiler->plan;
	int err;

	if (recall(compiler, key, out))
		return 0;
	err = allot(compiler, &plan->info.value_count, shape, out);
	if (err)
		return err;
	if (array_reserve(plan->steps, plan->step_capacity, plan->step_count + 1))
		return no_memory(compiler->error);
	step.op = key->op;
	step.to = out->offset;
	step.count = shape->public.count;
	plan->steps[plan->step_count++] = step;
	return remember(compiler, key, out);
}

static int compile_constant(struct kp_compiler *compiler, double number, struct kp_operand *out)
{
	struct key key = { .kind = KEY_STEP, .op = KP_OP_CONSTANT };

	memcpy(&key.a, &number, sizeof(number));
	return emit(compiler, &key, (struct kp_step){ .constant = number }, compiler->scalar, out);
}

static int compile_event(struct kp_compiler *compiler, const char *name,
			 const struct kfdprof_event *event, struct kp_operand *out)
{
	const struct key key = { KEY_EVENT, .event = *event };
	struct kfdprof_plan *plan = compiler->plan;
	struct kfdprof_shape given = {};
	const struct kp_shape *shape;
	int err;

	if (recall(compiler, &key, out))
		return 0;
	err = compiler->opts->shape(compiler->opts->context, event, &given, compiler->error);
	err = err ?: kp_shape_import(&compiler->shapes, &given, &shape);
	err = err ?: allot(compiler, &plan->info.raw_count, shape, out);
	if (err)
		return err;
	if (array_reserve(plan->inputs, plan->input_capacity, plan->info.input_count + 1))
		return no_memory(compiler->error);
	plan->inputs[plan->info.input_count++] =
		(struct kfdprof_plan_input){ *event, name, shape->public, out->offset };
	out->raw = true;
	return remember(compiler, &key, out);
}

/* Readings are converted only when needed: most are just reduced, which integers do faster. */
static int read_raw(struct kp_compiler *compiler, enum kp_op op, struct kp_operand *operand)
{
	const struct key key = { KEY_STEP, op, .a = operand->offset };
	struct kp_step step = { .a = operand->offset, .a_count = operand->shape->public.count };

	return emit(compiler, &key, step, op == KP_OP_LOAD ? operand->shape : compiler->scalar,
		    operand);
}

static int load(struct kp_compiler *compiler, struct kp_operand *operand)
{
	return operand->raw ? read_raw(compiler, KP_OP_LOAD, operand) : 0;
}

static void note_padding(struct kp_compiler *compiler, uint32_t reduction, bool padded)
{
	if (padded && (reduction == KP_REDUCE_MIN || reduction == KP_REDUCE_AVERAGE))
		compiler->plan->info.caveats |= KFDPROF_CAVEAT_HARVESTING_UNKNOWN;
}

/* Applies a reduction or a selection to @operand. A selection has groups of one. */
static int regroup(struct kp_compiler *compiler, const struct kp_term *term,
		   struct kp_operand *operand)
{
	bool select = term->kind == KP_TERM_SELECT;
	struct kp_regrouping plan;
	struct key key;
	int err = load(compiler, operand);

	key = (struct key){ select ? KEY_SELECTION : KEY_STEP, KP_OP_SUM + term->mode,
			    .a = operand->offset, .dims = term->dims,
			    .place = select ? term->place : 0 };
	if (err || recall(compiler, &key, operand))
		return err;
	if (select)
		err = kp_shape_select(&compiler->shapes, operand->shape, term->dims, term->place,
				      &plan);
	else
		err = kp_shape_reduce(&compiler->shapes, operand->shape, term->dims, &plan);
	if (err)
		return err;
	note_padding(compiler, term->mode, plan.padded);
	return emit(compiler, &key, (struct kp_step){ .a = operand->offset, .groups = plan.groups },
		    plan.shape, operand);
}

/* Makes operands pair up by place. Reducing over no dimension sorts one. */
static int align(struct kp_compiler *compiler, struct kp_operand *a, struct kp_operand *b)
{
	static const struct kp_term sort = { .kind = KP_TERM_REDUCE };
	int err;

	if (a->shape->public.count == 1 || b->shape->public.count == 1 ||
	    kp_shapes_agree(a->shape, b->shape))
		return 0;
	err = regroup(compiler, &sort, a) ?: regroup(compiler, &sort, b);
	if (err || kp_shapes_agree(a->shape, b->shape))
		return err;
	return kp_shapes_mismatch(a->shape, b->shape, compiler->error);
}

/* Leaves the result in @a. */
static int compile_arithmetic(struct kp_compiler *compiler, enum kp_op op, struct kp_operand *a,
			      struct kp_operand *b)
{
	int err = load(compiler, a) ?: load(compiler, b) ?: align(compiler, a, b);
	const struct key key = { KEY_STEP, op, .a = a->offset, .b = b->offset };
	struct kp_step step = { .a = a->offset,
				.a_count = a->shape->public.count,
				.b = b->offset,
				.b_count = b->shape->public.count };
	bool a_is_spread = step.a_count < step.b_count || a->shape == compiler->scalar;

	return err ?: emit(compiler, &key, step, a_is_spread ? b->shape : a->shape, a);
}

/* The mean over the units that exist needs only their number, not their places. */
static int average_readings(struct kp_compiler *compiler, struct kp_operand *operand)
{
	const struct kfdprof_shape *shape = &operand->shape->public;
	uint32_t absent = shape->padding < shape->count ? shape->padding : 0;
	struct kp_operand count;

	note_padding(compiler, KP_REDUCE_AVERAGE, absent != shape->padding);
	return read_raw(compiler, KP_OP_RAW_SUM, operand) ?:
		compile_constant(compiler, shape->count - absent, &count) ?:
		compile_arithmetic(compiler, KP_OP_DIVIDE, operand, &count);
}

static int compile_reduction(struct kp_compiler *compiler, const struct kp_term *term,
			     struct kp_operand *operand)
{
	if (!operand->raw || operand->shape->public.dims & ~term->dims)
		return regroup(compiler, term, operand);
	if (term->mode == KP_REDUCE_AVERAGE)
		return average_readings(compiler, operand);
	note_padding(compiler, term->mode, operand->shape->public.padding);
	return read_raw(compiler, KP_OP_RAW_SUM + term->mode, operand);
}

static int compile_accumulation(struct kp_compiler *compiler, const struct kp_def *def,
				const struct kp_term *term, struct kp_operand *out)
{
	struct kfdprof_event event = def->public.event;

	if (def->public.expression || strcmp(event.block, "SQ") != 0)
		return failure(compiler->error, -EINVAL,
			       "only raw SQ counters can be accumulated, and %s is not one",
			       term->name);
	event.accumulate = term->mode;
	return compile_event(compiler, def->public.name, &event, out);
}

static int compile_definition(struct kp_compiler *compiler, const struct kp_def *def,
			      struct kp_operand *out);

static int compile_name(struct kp_compiler *compiler, const struct kp_term *term,
			struct kp_operand *out)
{
	const struct kfdprof_plan_opts *opts = compiler->opts;
	const struct kp_entry *entry = kp_table_find(compiler->table, opts->target, term->name);
	uint64_t value;

	if (entry && term->kind == KP_TERM_ACCUMULATE)
		return compile_accumulation(compiler, entry->def, term, out);
	if (entry)
		return compile_definition(compiler, entry->def, out);
	if (term->kind == KP_TERM_NAME && opts->property &&
	    !opts->property(opts->context, term->name, &value))
		return compile_constant(compiler, (double)value, out);
	return kp_no_such_counter(compiler->table, opts->target, term->name, compiler->error);
}

/* @top is the first free place on the stack of operands. */
static int compile_term(struct kp_compiler *compiler, const struct kp_term *term,
			struct kp_operand **top)
{
	switch (term->kind) {
	case KP_TERM_NUMBER:
		return compile_constant(compiler, term->number, (*top)++);
	case KP_TERM_NAME:
	case KP_TERM_ACCUMULATE:
		return compile_name(compiler, term, (*top)++);
	case KP_TERM_REDUCE:
		return compile_reduction(compiler, term, *top - 1);
	case KP_TERM_SELECT:
		return regroup(compiler, term, *top - 1);
	default:
		--*top;
		return compile_arithmetic(compiler, KP_OP_ADD + term->kind - KP_TERM_ADD, *top - 1,
					  *top);
	}
}

/* Loading has bounded the recursion. */
static int compile_expression(struct kp_compiler *compiler, const struct kp_def *def,
			      struct kp_operand *out)
{
	const struct key key = { KEY_DEFINITION, .a = def->public.id };
	struct kp_operand stack[STACK_SIZE] = {}, *top = stack;

	if (recall(compiler, &key, out))
		return 0;
	for (size_t i = 0; i < def->expression.count; i++) {
		const struct kp_term *term = &def->expression.terms[i];
		int err = compile_term(compiler, term, &top);

		if (err && !compiler->blamed)
			kp_def_blame(def, term->column, err, compiler->error);
		if (err) {
			compiler->blamed = true;
			return err;
		}
	}
	*out = stack[0];
	return remember(compiler, &key, out);
}

static int compile_definition(struct kp_compiler *compiler, const struct kp_def *def,
			      struct kp_operand *out)
{
	if (def->public.expression)
		return compile_expression(compiler, def, out);
	return compile_event(compiler, def->public.name, &def->public.event, out);
}

int kp_compile(struct kp_compiler *compiler, const struct kp_def *def, struct kp_operand *out)
{
	static const struct kfdprof_coords nowhere;
	static const struct kfdprof_shape scalar = { .count = 1, .coords = &nowhere };

	return kp_shape_import(&compiler->shapes, &scalar, &compiler->scalar) ?:
		compile_definition(compiler, def, out) ?: load(compiler, out);
}

void kp_compiler_finish(struct kp_compiler *compiler)
{
	tdestroy(compiler->known, kp_pool_keep);
	kp_pool_free(&compiler->scratch);
}
