// SPDX-License-Identifier: MIT
#include "tests/libkfdprof/code/mnemonic.h"

#include <fnmatch.h>

#define ON(counter) BIT(KFDPROF_WAIT_##counter)

/* @patterns are shell patterns, separated by spaces. */
static bool is(const struct llvm_insn *llvm, const char *patterns)
{
	char pattern[64];

	for (size_t length; (length = strcspn(patterns, " "));
	     patterns += length + strspn(patterns + length, " ")) {
		if (*patterns != '*' && *patterns != llvm->mnemonic[0])
			continue;
		*(char *)mempcpy(pattern, patterns, length) = '\0';
		if (fnmatch(pattern, llvm->mnemonic, 0) == 0)
			return true;
	}
	return false;
}

struct rule {
	const char *patterns;
	uint8_t value;
};

#define first_rule(llvm, rules, otherwise) match_rules(llvm, rules, ARRAY_SIZE(rules), otherwise)

static uint8_t match_rules(const struct llvm_insn *llvm, const struct rule *rules, size_t count,
			   uint8_t otherwise)
{
	for (size_t i = 0; i < count; i++)
		if (is(llvm, rules[i].patterns))
			return rules[i].value;
	return otherwise;
}

static const struct rule classes[] = {
	{ "v_*", KFDPROF_INSN_VALU },
	{ "s_*branch*", KFDPROF_INSN_BRANCH },
	{ "s_delay_alu s_wait_alu s_set_vgpr*", KFDPROF_INSN_SILENT },
	{ "s_wait* s_nop s_*sleep* s_wakeup* s_sendmsg* s_setprio s_set_inst* s_inst_prefetch "
	  "s_setkill s_version s_trap s_barrier* s_endpgm* s_code_end s_icache_inv s_??cperflevel "
	  "s_sethalt s_setvskip s_ttrace* s_clause",
	  KFDPROF_INSN_IMMEDIATE },
	{ "s_load* s_buffer* s_atomic* s_atc* s_scratch* s_store* s_dcache* s_gl1_inv s_mem*time "
	  "s_prefetch* s_get_waveid_in_workgroup",
	  KFDPROF_INSN_SMEM },
	{ "s_*", KFDPROF_INSN_SALU },
	{ "image_bvh* ds_bvh_stack_push*", KFDPROF_INSN_BVH },
	{ "ds_* lds_*", KFDPROF_INSN_LDS },
	{ "flat_*", KFDPROF_INSN_FLAT },
	{ "exp export", KFDPROF_INSN_EXPORT },
	{ "buffer_* tbuffer_* global_* scratch_* cluster_* tensor_* image_*", KFDPROF_INSN_VMEM },
};

static const struct rule roles[] = {
	{ "s_branch", KFDPROF_ROLE_GOTO },
	{ "s_call*", KFDPROF_ROLE_CALL },
	{ "s_setpc* s_set_pc* s_add_pc* s_rfe*", KFDPROF_ROLE_SET_PC },
	{ "s_swappc* s_swap_pc*", KFDPROF_ROLE_SWAP_PC },
	{ "s_getpc* s_get_pc*", KFDPROF_ROLE_GET_PC },
	{ "s_endpgm*", KFDPROF_ROLE_END },
	{ "s_code_end", KFDPROF_ROLE_CODE_END },
	{ "s_trap", KFDPROF_ROLE_TRAP },
	{ "s_sendmsg*", KFDPROF_ROLE_MESSAGE },
	{ "s_barrier", KFDPROF_ROLE_BARRIER },
	{ "s_barrier_wait", KFDPROF_ROLE_BARRIER_WAIT },
	{ "s_waitcnt*", KFDPROF_ROLE_WAITCNT },
	{ "s_wait_*cnt", KFDPROF_ROLE_WAIT },
	{ "s_wait_idle", KFDPROF_ROLE_WAIT_IDLE },
	{ "v_mfma_scale*", KFDPROF_ROLE_MFMA_SCALE },
};

static bool returns_value(const struct llvm_insn *llvm)
{
	return strstr(llvm->text, " glc") || strstr(llvm->text, "_RETURN");
}

static uint16_t vector_counter(uint32_t target, const struct llvm_insn *llvm)
{
	if (target < 100000)
		return ON(LOAD);
	if (is(llvm, "*_async_*"))
		return ON(ASYNC);
	if (is(llvm, "*store* global_wb*") || (is(llvm, "*_atomic_*") && !returns_value(llvm)))
		return ON(STORE);
	if (target >= 120000 && is(llvm, "image_sample* image_gather* image_msaa* image_get_lod"))
		return ON(SAMPLE);
	return target >= 120000 && is(llvm, "image_bvh*") ? ON(BVH) : ON(LOAD);
}

static uint16_t raised(uint32_t target, const struct llvm_insn *llvm, uint8_t kind)
{
	uint16_t scalar = target >= 120000 ? ON(KM) : ON(DS);
	uint16_t translation = target >= 120500 ? ON(XNACK) : 0;

	if (is(llvm, "*_prefetch_*"))
		return 0;
	if (is(llvm, "s_sendmsg* s_barrier_signal_isfirst s_get_barrier_state"))
		return scalar;
	if (is(llvm, "exp export lds_* ds_param_load ds_direct_load"))
		return ON(EXPORT);
	if (is(llvm, "ds_*"))
		return is(llvm, "*_async_*") ? ON(ASYNC) : ON(DS);
	if (is(llvm, "tensor_*"))
		return ON(TENSOR);
	if (kind == KFDPROF_INSN_SMEM)
		return scalar | translation;
	if (kind == KFDPROF_INSN_FLAT)
		return vector_counter(target, llvm) | ON(DS) | translation;
	if (kind == KFDPROF_INSN_VMEM || kind == KFDPROF_INSN_BVH)
		return vector_counter(target, llvm) | translation;
	return 0;
}

static void wait_for(struct kfdprof_insn *insn, unsigned int counter, unsigned long value,
		     unsigned long all_ones)
{
	if ((value & all_ones) == all_ones)
		return;
	insn->waits |= BIT(counter);
	insn->wait[counter] = value & all_ones;
}

static unsigned long counter_limit(uint32_t target, unsigned int counter)
{
	if (counter == KFDPROF_WAIT_EXPORT || counter == KFDPROF_WAIT_BVH)
		return 7;
	if (counter == KFDPROF_WAIT_DS && target < 100000)
		return 15;
	return counter == KFDPROF_WAIT_KM ? 31 : 63;
}

static long last_operand(const struct llvm_insn *llvm)
{
	return strtol(strrchr(llvm->text, ' '), NULL, 0);
}

static void read_waits(uint32_t target, const struct llvm_insn *llvm, struct kfdprof_insn *insn)
{
	bool idle = is(llvm, "s_wait_idle") || (target >= 120000 && is(llvm, "s_waitcnt"));

	for (unsigned int counter = 0; counter < KFDPROF_WAIT_COUNTERS; counter++) {
		const char *name = kfdprof_wait_counter_name(target, counter);
		const char *at = name ? strstr(llvm->text, name) : NULL;
		unsigned long limit = counter_limit(target, counter);

		if (name && idle)
			wait_for(insn, counter, 0, limit);
		else if (at && at[strlen(name)] == '(')
			wait_for(insn, counter, strtoul(at + strlen(name) + 1, NULL, 0), limit);
		else if (at) /* the first of two counters is in the upper byte */
			wait_for(insn, counter,
				 last_operand(llvm) >> (at[strlen(name)] == '_' ? 8 : 0), limit);
	}
}

static uint8_t flags_of(const struct llvm_insn *llvm, const struct kfdprof_insn *insn)
{
	bool memory = insn->kind == KFDPROF_INSN_SMEM || insn->kind == KFDPROF_INSN_FLAT;
	uint8_t flags = 0;

	if (is(llvm, "s_*branch* s_call* s_subvector_loop*") && !is(llvm, "*_join *_g_fork"))
		flags |= KFDPROF_INSN_HAS_TARGET;
	if ((memory && insn->raises) || is(llvm, "s_barrier_signal_isfirst s_get_barrier_state"))
		flags |= KFDPROF_INSN_UNORDERED;
	if (is(llvm, "s_sendmsg_rtn*"))
		flags |= KFDPROF_INSN_COUNTS_TWICE;
	if ((memory || insn->kind == KFDPROF_INSN_VMEM) && is(llvm, "*_load*") &&
	    insn->raises != ON(SAMPLE))
		flags |= KFDPROF_INSN_LOAD;
	if (is(llvm, "scratch_* s_scratch_*"))
		flags |= KFDPROF_INSN_SCRATCH;
	if (is(llvm, "v_mfma* v_smfmac* v_wmma* v_swmmac*") && !is(llvm, "*_ld_scale*"))
		flags |= KFDPROF_INSN_MATRIX;
	return flags;
}

struct kfdprof_insn expect_from_text(uint32_t target, const struct llvm_insn *llvm)
{
	struct kfdprof_insn insn = {
		.size = llvm->size,
		.kind = first_rule(llvm, classes, KFDPROF_INSN_UNKNOWN),
		.role = first_rule(llvm, roles, KFDPROF_ROLE_NONE),
	};

	if (target >= 120000 && is(llvm, "v_mov_b64*"))
		insn.role = KFDPROF_ROLE_MOV_B64;
	insn.raises = raised(target, llvm, insn.kind);
	insn.flags = flags_of(llvm, &insn);
	if (insn.flags & KFDPROF_INSN_HAS_TARGET)
		insn.branch = 4 + 4 * (int16_t)last_operand(llvm);
	if (is(llvm, "s_wait*"))
		read_waits(target, llvm, &insn);
	return insn;
}
