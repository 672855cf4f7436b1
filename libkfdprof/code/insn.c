// SPDX-License-Identifier: MIT
#include <kfdprof/insn.h>

#include "common/util.h"
#include "libkfdprof/gfx/isa.h"

/* Source operands that stand for more words. */
enum {
	SOURCE_DPP8 = 233,
	SOURCE_DPP8_FI = 234,
	SOURCE_SDWA = 249,
	SOURCE_DPP16 = 250,
	SOURCE_LITERAL64 = 254,
	SOURCE_LITERAL = 255,
};

struct meaning {
	uint8_t kind, role, flags;
	uint8_t constant; /* bytes that always follow */
	uint16_t raises;
	struct kp_wait_field fields[2];
};

/* clang-format off */
#define IS(kind_, role_) .kind = KFDPROF_INSN_##kind_, .role = KFDPROF_ROLE_##role_
#define FLAG(name) KFDPROF_INSN_##name
#define ON(counter) (1 << KFDPROF_WAIT_##counter)
#define FIELD(counter, low, width) { KFDPROF_WAIT_##counter, low, width, 0, 0 }
#define SCALAR_MEMORY(more) IS(SMEM, NONE), FLAG(UNORDERED) | (more), .raises = ON(KM) | ON(XNACK)

static const struct meaning meanings[KP_OP_COUNT] = {
	[KP_OP_SILENT] = { IS(SILENT, NONE) },
	[KP_OP_SALU] = { IS(SALU, NONE) },
	[KP_OP_SALU_CONSTANT] = { IS(SALU, NONE), .constant = 4 },
	[KP_OP_SALU_LOOP] = { IS(SALU, NONE), FLAG(HAS_TARGET) },
	[KP_OP_VALU] = { IS(VALU, NONE) },
	[KP_OP_VALU_CONSTANT] = { IS(VALU, NONE), .constant = 4 },
	[KP_OP_VALU_CONSTANT64] = { IS(VALU, NONE), .constant = 8 },
	[KP_OP_MOV_B64] = { IS(VALU, MOV_B64) },
	[KP_OP_MFMA_SCALE] = { IS(VALU, MFMA_SCALE), FLAG(MATRIX), .constant = 8 },
	[KP_OP_WMMA_SCALE] = { IS(VALU, NONE), FLAG(MATRIX), .constant = 8 },
	[KP_OP_MATRIX] = { IS(VALU, NONE), FLAG(MATRIX) },
	[KP_OP_MATRIX_SCALED] = { IS(VALU, NONE), FLAG(MATRIX) },
	[KP_OP_IMMEDIATE] = { IS(IMMEDIATE, NONE) },
	[KP_OP_GOTO] = { IS(BRANCH, GOTO), FLAG(HAS_TARGET) },
	[KP_OP_BRANCH] = { IS(BRANCH, NONE), FLAG(HAS_TARGET) },
	[KP_OP_BRANCH_INDIRECT] = { IS(BRANCH, NONE) },
	[KP_OP_CALL] = { IS(SALU, CALL), FLAG(HAS_TARGET) },
	[KP_OP_GET_PC] = { IS(SALU, GET_PC) },
	[KP_OP_SET_PC] = { IS(SALU, SET_PC) },
	[KP_OP_SWAP_PC] = { IS(SALU, SWAP_PC) },
	[KP_OP_END] = { IS(IMMEDIATE, END) },
	[KP_OP_CODE_END] = { IS(IMMEDIATE, CODE_END) },
	[KP_OP_TRAP] = { IS(IMMEDIATE, TRAP) },
	[KP_OP_MESSAGE] = { IS(IMMEDIATE, MESSAGE), .raises = ON(KM) },
	[KP_OP_MESSAGE_RETURN] = { IS(IMMEDIATE, MESSAGE), FLAG(COUNTS_TWICE), .raises = ON(KM) },
	[KP_OP_BARRIER] = { IS(IMMEDIATE, BARRIER) },
	[KP_OP_BARRIER_WAIT] = { IS(IMMEDIATE, BARRIER_WAIT) },
	[KP_OP_BARRIER_FIRST] = { IS(IMMEDIATE, NONE), FLAG(UNORDERED), .raises = ON(KM) },
	[KP_OP_BARRIER_STATE] = { IS(SALU, NONE), FLAG(UNORDERED), .raises = ON(KM) },
	[KP_OP_SCALAR_LOAD] = { SCALAR_MEMORY(FLAG(LOAD)) },
	[KP_OP_SCALAR_SCRATCH_LOAD] = { SCALAR_MEMORY(FLAG(LOAD) | FLAG(SCRATCH)) },
	[KP_OP_SCALAR_SCRATCH_STORE] = { SCALAR_MEMORY(FLAG(SCRATCH)) },
	[KP_OP_SCALAR_ACCESS] = { SCALAR_MEMORY(0) },
	[KP_OP_SCALAR_PREFETCH] = { IS(SMEM, NONE) },
	[KP_OP_LOAD] = { IS(VMEM, NONE), FLAG(LOAD), .raises = ON(LOAD) | ON(XNACK) },
	[KP_OP_STORE] = { IS(VMEM, NONE), .raises = ON(STORE) | ON(XNACK) },
	[KP_OP_QUERY] = { IS(VMEM, NONE), .raises = ON(LOAD) | ON(XNACK) },
	[KP_OP_SAMPLE] = { IS(VMEM, NONE), .raises = ON(SAMPLE) },
	[KP_OP_BVH] = { IS(BVH, NONE), .raises = ON(BVH) },
	[KP_OP_PREFETCH] = { IS(VMEM, NONE) },
	[KP_OP_ASYNC_LOAD] = { IS(VMEM, NONE), FLAG(LOAD), .raises = ON(ASYNC) | ON(XNACK) },
	[KP_OP_ASYNC_STORE] = { IS(VMEM, NONE), .raises = ON(ASYNC) | ON(XNACK) },
	[KP_OP_TENSOR_LOAD] = { IS(VMEM, NONE), FLAG(LOAD), .raises = ON(TENSOR) },
	[KP_OP_TENSOR] = { IS(VMEM, NONE), .raises = ON(TENSOR) },
	[KP_OP_LDS] = { IS(LDS, NONE), .raises = ON(DS) },
	[KP_OP_LDS_BVH] = { IS(BVH, NONE), .raises = ON(DS) },
	[KP_OP_LDS_ASYNC] = { IS(LDS, NONE), .raises = ON(ASYNC) },
	[KP_OP_LDS_PARAMETER] = { IS(LDS, NONE), .raises = ON(EXPORT) },
	[KP_OP_EXPORT] = { IS(EXPORT, NONE), .raises = ON(EXPORT) },
	[KP_OP_WAITCNT] = { IS(IMMEDIATE, WAITCNT) },
	[KP_OP_WAITCNT_ALU] = { IS(IMMEDIATE, WAITCNT) },
	[KP_OP_WAITCNT_IDLE] = { IS(IMMEDIATE, WAITCNT) },
	[KP_OP_WAITCNT_LOAD] = { IS(IMMEDIATE, WAITCNT), .fields = { FIELD(LOAD, 0, 6) } },
	[KP_OP_WAITCNT_STORE] = { IS(IMMEDIATE, WAITCNT), .fields = { FIELD(STORE, 0, 6) } },
	[KP_OP_WAITCNT_DS] = { IS(IMMEDIATE, WAITCNT), .fields = { FIELD(DS, 0, 6) } },
	[KP_OP_WAITCNT_EXPORT] = { IS(IMMEDIATE, WAITCNT), .fields = { FIELD(EXPORT, 0, 3) } },
	[KP_OP_WAIT_IDLE] = { IS(IMMEDIATE, WAIT_IDLE) },
	[KP_OP_WAIT_LOAD] = { IS(IMMEDIATE, WAIT), .fields = { FIELD(LOAD, 0, 6) } },
	[KP_OP_WAIT_STORE] = { IS(IMMEDIATE, WAIT), .fields = { FIELD(STORE, 0, 6) } },
	[KP_OP_WAIT_DS] = { IS(IMMEDIATE, WAIT), .fields = { FIELD(DS, 0, 6) } },
	[KP_OP_WAIT_EXPORT] = { IS(IMMEDIATE, WAIT), .fields = { FIELD(EXPORT, 0, 3) } },
	[KP_OP_WAIT_KM] = { IS(IMMEDIATE, WAIT), .fields = { FIELD(KM, 0, 5) } },
	[KP_OP_WAIT_SAMPLE] = { IS(IMMEDIATE, WAIT), .fields = { FIELD(SAMPLE, 0, 6) } },
	[KP_OP_WAIT_BVH] = { IS(IMMEDIATE, WAIT), .fields = { FIELD(BVH, 0, 3) } },
	[KP_OP_WAIT_ASYNC] = { IS(IMMEDIATE, WAIT), .fields = { FIELD(ASYNC, 0, 6) } },
	[KP_OP_WAIT_TENSOR] = { IS(IMMEDIATE, WAIT), .fields = { FIELD(TENSOR, 0, 6) } },
	[KP_OP_WAIT_XNACK] = { IS(IMMEDIATE, WAIT), .fields = { FIELD(XNACK, 0, 6) } },
	[KP_OP_WAIT_LOAD_DS] = { IS(IMMEDIATE, WAIT),
				 .fields = { FIELD(LOAD, 8, 6), FIELD(DS, 0, 6) } },
	[KP_OP_WAIT_STORE_DS] = { IS(IMMEDIATE, WAIT),
				  .fields = { FIELD(STORE, 8, 6), FIELD(DS, 0, 6) } },
};
/* clang-format on */

static const struct kp_encoding *encoding_of(const struct kp_isa *isa, uint32_t word)
{
	for (const struct kp_encoding *encoding = isa->encodings; encoding->size; encoding++)
		if ((word & encoding->mask) == encoding->match)
			return encoding;
	return NULL;
}

static enum kp_op listed_op(const struct kp_encoding *encoding, uint32_t word)
{
	uint64_t opcode = bit_field(word, encoding->opcode_high, encoding->opcode_low);

	return encoding->ops && encoding->ops[opcode] ? encoding->ops[opcode] : encoding->usual;
}

static enum kp_op op_of(const struct kp_encoding *encoding, const uint32_t words[3])
{
	enum kp_op op = listed_op(encoding, words[0]);
	unsigned int bit = encoding->return_bit;

	switch (op) {
	case KP_OP_ATOMIC:
		return words[bit / 32] & BIT(bit % 32) ? KP_OP_QUERY : KP_OP_STORE;
	case KP_OP_MFMA_SCALE:
	case KP_OP_WMMA_SCALE:
		if ((words[2] & encoding->mask) == encoding->match &&
		    listed_op(encoding, words[2]) == KP_OP_MATRIX_SCALED)
			return op;
		return KP_OP_VALU;
	default:
		return op;
	}
}

static unsigned int literal_size(const struct kp_isa *isa, uint64_t source)
{
	if (source == SOURCE_LITERAL64 && isa->literal64)
		return 8;
	return source == SOURCE_LITERAL ? 4 : 0;
}

static bool is_dpp(const struct kp_isa *isa, uint64_t source)
{
	return source == SOURCE_DPP16 ||
	       (isa->dpp8 && (source == SOURCE_DPP8 || source == SOURCE_DPP8_FI));
}

/* Either half of a dual instruction may be v_fmaak (1) or v_fmamk (2), or take a literal. */
static bool dual_has_literal(const uint32_t words[2])
{
	return bit_field(words[0], 25, 22) - 1 < 2 || bit_field(words[0], 21, 17) - 1 < 2 ||
	       bit_field(words[0], 8, 0) == SOURCE_LITERAL ||
	       bit_field(words[1], 8, 0) == SOURCE_LITERAL;
}

static bool vop3_has_tail(const struct kp_isa *isa, uint32_t sources)
{
	return is_dpp(isa, bit_field(sources, 8, 0)) ||
	       bit_field(sources, 8, 0) == SOURCE_LITERAL ||
	       bit_field(sources, 17, 9) == SOURCE_LITERAL ||
	       bit_field(sources, 26, 18) == SOURCE_LITERAL;
}

static unsigned int tail_size(const struct kp_isa *isa, enum kp_tail tail, const uint32_t words[2])
{
	uint64_t source = bit_field(words[0], 8, 0);

	switch (tail) {
	case KP_TAIL_SCALAR1:
		return literal_size(isa, bit_field(words[0], 7, 0));
	case KP_TAIL_SCALAR2:
		return MAX(literal_size(isa, bit_field(words[0], 7, 0)),
			   literal_size(isa, bit_field(words[0], 15, 8)));
	case KP_TAIL_VECTOR:
		if (is_dpp(isa, source) || (isa->sdwa && source == SOURCE_SDWA))
			return 4;
		return literal_size(isa, source);
	case KP_TAIL_VOP3:
		return vop3_has_tail(isa, words[1]) ? 4 : 0;
	case KP_TAIL_VOPD:
		return dual_has_literal(words) ? 4 : 0;
	case KP_TAIL_NSA_WORDS:
		return 4 * bit_field(words[0], 2, 1);
	case KP_TAIL_NSA_WORD:
		return 4 * bit_field(words[0], 0, 0);
	default:
		return 0;
	}
}

/* Turns gfx12's counters into this ISA's. Where there is no xcnt, nothing stands in for it. */
static uint16_t counters_in(const struct kp_isa *isa, uint16_t counters)
{
	uint16_t present = 0;

	for_each_set_bit(counter, counters) {
		if (isa->counter_names[counter])
			present |= BIT(counter);
		else if (counter != KFDPROF_WAIT_XNACK)
			present |= BIT(isa->counted_by[counter]);
	}
	return present;
}

static void read_waits(const struct kp_wait_field *fields, size_t count, uint32_t word,
		       struct kfdprof_insn *insn)
{
	for (const struct kp_wait_field *field = fields; field < fields + count; field++) {
		uint64_t top = word >> field->top_low & low_bits(field->top_width);
		uint64_t value =
			top << field->width | (word >> field->low & low_bits(field->width));

		if (value == low_bits(field->width + field->top_width))
			continue;
		insn->waits |= BIT(field->counter);
		insn->wait[field->counter] = value;
	}
}

static void add_waits(const struct kp_isa *isa, enum kp_op op, uint32_t word,
		      struct kfdprof_insn *insn)
{
	if (op == KP_OP_WAITCNT)
		read_waits(isa->waitcnt, ARRAY_SIZE(isa->waitcnt), word, insn);
	else if (op == KP_OP_WAIT_IDLE || op == KP_OP_WAITCNT_IDLE)
		insn->waits = counters_in(isa, low_bits(KFDPROF_WAIT_COUNTERS));
	else
		read_waits(meanings[op].fields, ARRAY_SIZE(meanings[op].fields), word, insn);
}

static struct kfdprof_insn describe(const struct kp_isa *isa, const struct kp_encoding *encoding,
				    const uint32_t words[3])
{
	enum kp_op op = op_of(encoding, words);
	const struct meaning *meaning = &meanings[op];
	struct kfdprof_insn insn = {
		.size = encoding->size +
			(meaning->constant ?: tail_size(isa, encoding->tail, words)),
		.kind = meaning->kind,
		.role = meaning->role,
		.flags = meaning->flags,
		.raises = counters_in(isa, meaning->raises),
	};

	if (insn.flags & KFDPROF_INSN_HAS_TARGET)
		insn.branch = 4 + 4 * (int16_t)words[0];
	if (insn.kind == KFDPROF_INSN_IMMEDIATE)
		add_waits(isa, op, words[0], &insn);
	if (encoding->space == KP_SPACE_SCRATCH)
		insn.flags |= KFDPROF_INSN_SCRATCH;
	if (encoding->space == KP_SPACE_FLAT) {
		insn.kind = KFDPROF_INSN_FLAT;
		if (insn.raises) {
			insn.raises |= BIT(KFDPROF_WAIT_DS);
			insn.flags |= KFDPROF_INSN_UNORDERED;
		}
	}
	return insn;
}

int kfdprof_insn_decode(uint32_t target, const void *bytes, size_t size, struct kfdprof_insn *insn)
{
	struct kfdprof_insn decoded = { .size = 4, .kind = KFDPROF_INSN_UNKNOWN };
	const struct kp_isa *isa = kp_isa_of(target);
	const struct kp_encoding *encoding;
	uint32_t words[3] = { 0 };

	if (!isa)
		return -EOPNOTSUPP;
	if (likely(size >= sizeof(words)))
		memcpy(words, bytes, sizeof(words));
	else if (size)
		memcpy(words, bytes, size);
	encoding = encoding_of(isa, words[0]);
	if (encoding)
		decoded = describe(isa, encoding, words);
	if (decoded.size > size)
		return -ENODATA;
	*insn = decoded;
	return 0;
}

const char *kfdprof_insn_class_name(enum kfdprof_insn_class kind)
{
	static const char *const names[] = {
		[KFDPROF_INSN_SILENT] = "silent", [KFDPROF_INSN_SMEM] = "smem",
		[KFDPROF_INSN_SALU] = "salu",	  [KFDPROF_INSN_VMEM] = "vmem",
		[KFDPROF_INSN_FLAT] = "flat",	  [KFDPROF_INSN_LDS] = "lds",
		[KFDPROF_INSN_VALU] = "valu",	  [KFDPROF_INSN_BRANCH] = "branch",
		[KFDPROF_INSN_BVH] = "bvh",	  [KFDPROF_INSN_IMMEDIATE] = "immediate",
		[KFDPROF_INSN_EXPORT] = "export",
	};

	return kind < ARRAY_SIZE(names) && names[kind] ? names[kind] : "unknown";
}

const char *kfdprof_wait_counter_name(uint32_t target, enum kfdprof_wait_counter counter)
{
	const struct kp_isa *isa = kp_isa_of(target);

	return isa && counter < KFDPROF_WAIT_COUNTERS ? isa->counter_names[counter] : NULL;
}
