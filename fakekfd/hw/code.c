// SPDX-License-Identifier: MIT
#include <kfdprof/insn.h>

#include "fakekfd/hw/code.h"

#define GFX9_FLAT_ENCODING 0x37 /* bits 31:26; it holds the global and scratch instructions too */

/* Bounds a path through a loop that has no way out. */
#define MOST_VISITS 4

static enum fk_op op_of_role(enum kfdprof_insn_role role)
{
	switch (role) {
	case KFDPROF_ROLE_GOTO:
		return FK_OP_BRANCH_TAKEN;
	case KFDPROF_ROLE_CALL:
	case KFDPROF_ROLE_SET_PC:
	case KFDPROF_ROLE_SWAP_PC:
		return FK_OP_JUMP;
	case KFDPROF_ROLE_END:
		return FK_OP_END;
	case KFDPROF_ROLE_MESSAGE:
		return FK_OP_MESSAGE;
	case KFDPROF_ROLE_BARRIER:
	case KFDPROF_ROLE_BARRIER_WAIT:
		return FK_OP_BARRIER;
	case KFDPROF_ROLE_MFMA_SCALE:
		return FK_OP_SCALED_MATRIX;
	default:
		return FK_OP_SILENT;
	}
}

static enum fk_op op_of(const struct kfdprof_insn *insn, bool flat_encoding)
{
	bool load = insn->flags & KFDPROF_INSN_LOAD;

	if (op_of_role(insn->role))
		return op_of_role(insn->role);
	switch (insn->kind) {
	case KFDPROF_INSN_SMEM:
		return FK_OP_SMEM;
	case KFDPROF_INSN_SALU:
		return FK_OP_SALU;
	case KFDPROF_INSN_VALU:
		return insn->flags & KFDPROF_INSN_MATRIX ? FK_OP_MATRIX : FK_OP_VALU;
	case KFDPROF_INSN_VMEM:
		if (!flat_encoding)
			return load ? FK_OP_LOAD : FK_OP_STORE;
		/* fall through */
	case KFDPROF_INSN_FLAT:
		return load ? FK_OP_FLAT_LOAD : FK_OP_FLAT_STORE;
	case KFDPROF_INSN_LDS:
		return FK_OP_LDS;
	case KFDPROF_INSN_BVH:
		return FK_OP_BVH;
	case KFDPROF_INSN_BRANCH:
		return FK_OP_BRANCH_NOT_TAKEN;
	case KFDPROF_INSN_IMMEDIATE:
		return insn->waits ? FK_OP_WAIT : FK_OP_IMMEDIATE;
	default:
		return FK_OP_SILENT;
	}
}

static void append(struct fk_code *code, struct fk_step step)
{
	if (array_reserve(code->steps, code->capacity, code->count + 1))
		fk_fatal("out of memory");
	code->steps[code->count++] = step;
}

/* The size of a kernel may be unknown, so it ends at an s_endpgm that no branch jumps over. */
struct fk_code fk_code_list(const struct fk_dispatch *dispatch)
{
	const struct fk_kernel *kernel = dispatch->kernel;
	uint32_t target = dispatch->gpu->chip.target;
	const uint8_t *bytes = kernel->code;
	struct fk_code list = { 0 };
	struct kfdprof_insn insn;
	int64_t reach = 0;

	for (int64_t at = 0; (size_t)at < kernel->code_size; at += insn.size) {
		struct fk_step step = { .offset = at };

		if (kfdprof_insn_decode(target, bytes + at, kernel->code_size - at, &insn) ||
		    insn.role == KFDPROF_ROLE_CODE_END)
			break;
		step.size = insn.size;
		step.op = op_of(&insn, target < 100000 && bytes[at + 3] >> 2 == GFX9_FLAT_ENCODING);
		if (insn.kind == KFDPROF_INSN_BRANCH && insn.flags & KFDPROF_INSN_HAS_TARGET)
			step.branch = insn.branch;
		append(&list, step);
		reach = MAX(reach, at + step.branch);
		if (step.op == FK_OP_END && reach <= at)
			break;
	}
	return list;
}

static int compare_offset(const void *offset, const void *step)
{
	uint32_t wanted = *(const uint32_t *)offset, found = ((const struct fk_step *)step)->offset;

	return (wanted > found) - (wanted < found);
}

const struct fk_step *fk_code_find(const struct fk_code *list, uint32_t offset)
{
	if (!list->count)
		return NULL;
	return bsearch(&offset, list->steps, list->count, sizeof(*list->steps), compare_offset);
}

struct fk_code fk_code_path(const struct fk_dispatch *dispatch)
{
	struct fk_code list = fk_code_list(dispatch), path = { 0 };
	auto_free uint8_t *visits = fk_hw_allocate(list.count, sizeof(*visits));
	const struct fk_step *at = list.steps;

	while (at && at < list.steps + list.count && ++visits[at - list.steps] <= MOST_VISITS) {
		struct fk_step step = *at;

		if (step.op == FK_OP_BRANCH_NOT_TAKEN && visits[at - list.steps] % 2 == 0)
			step.op = FK_OP_BRANCH_TAKEN;
		if (step.op != FK_OP_SILENT)
			append(&path, step);
		if (step.op == FK_OP_END)
			break;
		if (step.op == FK_OP_BRANCH_TAKEN)
			at = fk_code_find(&list, step.offset + step.branch);
		else
			at++;
	}
	free(list.steps);
	return path;
}
