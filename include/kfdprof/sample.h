/* SPDX-License-Identifier: MIT */
/*
 * PC samples: from the 64-byte records that the trap handler writes to ones that name a dispatch
 * and a code object, and read the same on every GPU. Needs no GPU and no runtime.
 */
#ifndef KFDPROF_SAMPLE_H
#define KFDPROF_SAMPLE_H

#include <kfdprof/sampler.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KFDPROF_RAW_SAMPLE_SIZE 64

/** What a wave issued. The values are rocprofiler-sdk's. */
enum kfdprof_issue_type {
	KFDPROF_ISSUE_NONE,
	KFDPROF_ISSUE_VALU,
	KFDPROF_ISSUE_MATRIX,
	KFDPROF_ISSUE_SCALAR,
	KFDPROF_ISSUE_TEX,
	KFDPROF_ISSUE_LDS,
	KFDPROF_ISSUE_LDS_DIRECT,
	KFDPROF_ISSUE_FLAT,
	KFDPROF_ISSUE_EXPORT,
	KFDPROF_ISSUE_MESSAGE,
	KFDPROF_ISSUE_BARRIER,
	KFDPROF_ISSUE_BRANCH_NOT_TAKEN,
	KFDPROF_ISSUE_BRANCH_TAKEN,
	KFDPROF_ISSUE_JUMP,
	KFDPROF_ISSUE_OTHER,
	KFDPROF_ISSUE_NO_INST,
	KFDPROF_ISSUE_DUAL_VALU,
	KFDPROF_ISSUE_TYPES,
};

/** Why a wave did not issue. The values are rocprofiler-sdk's. */
enum kfdprof_stall_reason {
	KFDPROF_STALL_NONE,
	KFDPROF_STALL_NO_INSTRUCTION_AVAILABLE,
	KFDPROF_STALL_ALU_DEPENDENCY,
	KFDPROF_STALL_WAITCNT,
	KFDPROF_STALL_INTERNAL_INSTRUCTION,
	KFDPROF_STALL_BARRIER_WAIT,
	KFDPROF_STALL_ARBITER_NOT_WIN,
	KFDPROF_STALL_ARBITER_WIN_EX_STALL,
	KFDPROF_STALL_OTHER_WAIT,
	KFDPROF_STALL_SLEEP_WAIT,
	KFDPROF_STALL_REASONS,
};

/** The pipes that a SIMD's arbiter feeds. */
enum kfdprof_pipe {
	KFDPROF_PIPE_VALU,
	KFDPROF_PIPE_MATRIX,
	KFDPROF_PIPE_LDS,
	KFDPROF_PIPE_LDS_DIRECT,
	KFDPROF_PIPE_SCALAR,
	KFDPROF_PIPE_VMEM_TEX,
	KFDPROF_PIPE_FLAT,
	KFDPROF_PIPE_EXPORT,
	KFDPROF_PIPE_MISC,
	KFDPROF_PIPE_BRANCH_MESSAGE,
	KFDPROF_PIPES,
};

/** Lower-case names, such as "branch_taken", "waitcnt" and "vmem_tex"; NULL if out of range. */
const char *kfdprof_issue_type_name(enum kfdprof_issue_type type);
const char *kfdprof_stall_reason_name(enum kfdprof_stall_reason reason);
const char *kfdprof_pipe_name(enum kfdprof_pipe pipe);

/** One sample, in 80 bytes. A field that the GPU or the method does not have is 0. */
struct kfdprof_sample {
	uint64_t offset; /* the PC less its code object's load address; the PC if code_id is 0 */
	uint64_t exec_mask;
	uint32_t workgroup[3];
	uint32_t code_id;     /* 0 if the PC is in no known code object */
	uint64_t timestamp;   /* as in the record: HSA's system clock, once ROCr has delivered it */
	uint64_t dispatch_id; /* 0 if the wave is of no known dispatch */

	uint8_t wave_in_group;
	uint8_t chiplet; /* the XCC */
	uint8_t shader_engine;
	uint8_t shader_array;
	uint8_t cu; /* the WGP from gfx12 on */
	uint8_t simd;
	uint8_t wave_slot;
	uint8_t workgroup_slot;
	uint8_t vmid;
	uint8_t micro_engine;
	uint8_t pipe;
	uint8_t queue;

	/* The rest is stochastic only. */
	uint8_t issued;
	uint8_t dual_issue;	     /* gfx9 */
	uint8_t wave_count;	     /* on the CU */
	uint8_t sampling_lock_error; /* gfx1250: another wave missed its sample for this one */
	uint8_t issue_type;	     /* enum kfdprof_issue_type; means something if `issued` */
	uint8_t stall_reason;	     /* enum kfdprof_stall_reason; means something if not */
	uint8_t sampled_slot;	     /* gfx1250: the wave slot, by the snapshot hardware */
	/* Operations outstanding: from gfx12 on, and the last three on gfx1250. */
	uint8_t load_cnt, store_cnt, bvh_cnt, sample_cnt, ds_cnt, km_cnt;
	uint8_t async_cnt, tensor_cnt, xnack_cnt;
	uint16_t pipes_issued; /* masks of 1 << enum kfdprof_pipe */
	uint16_t pipes_stalled;
};

/** Every record seen is in `decoded` or in `invalid`. */
struct kfdprof_sample_totals {
	uint64_t decoded;
	uint64_t invalid;     /* marked so by the hardware, and left out */
	uint64_t lost;	      /* never written, because the buffer was full */
	uint64_t no_dispatch; /* of the decoded */
	uint64_t no_code;     /* of the decoded */
};

/** Decodes one GPU's records. For one thread at a time. */
struct kfdprof_sample_decoder;

/**
 * kfdprof_sample_decoder_create() - a record names neither its GPU nor its method, so give both
 * @out: release with kfdprof_sample_decoder_destroy()
 *
 * Return: 0; -EOPNOTSUPP if no such records are known; -ENOMEM.
 */
int kfdprof_sample_decoder_create(uint32_t target, enum kfdprof_sample_method method,
				  struct kfdprof_sample_decoder **out, struct kfdprof_error *error);

/** kfdprof_sample_decoder_destroy() - NULL is harmless */
void kfdprof_sample_decoder_destroy(struct kfdprof_sample_decoder *decoder);

/**
 * kfdprof_sample_decode() - decode a batch, without allocating
 * @records: @count raw records, of any alignment
 * @samples: room for @count, apart from @records
 *
 * Return: how many samples there are: those of the valid records, in order.
 */
size_t kfdprof_sample_decode(struct kfdprof_sample_decoder *decoder, const void *records,
			     size_t count, struct kfdprof_sample *samples);

/** kfdprof_sample_decoder_add_lost() - count the samples that the runtime reports as lost */
void kfdprof_sample_decoder_add_lost(struct kfdprof_sample_decoder *decoder, uint64_t count);

const struct kfdprof_sample_totals *
kfdprof_sample_decoder_totals(const struct kfdprof_sample_decoder *decoder);

/** kfdprof_sample_buffer_size() - bytes of buffer to ask ROCr for; 0 if @target has no samples */
size_t kfdprof_sample_buffer_size(uint32_t target);

/** Where a code object is loaded. */
struct kfdprof_sample_code {
	uint32_t id; /* the caller's; not 0 */
	uint64_t base;
	uint64_t size;
	uint64_t load_address; /* of ELF address 0: usually `base` */
};

/**
 * kfdprof_sample_decoder_add_code() - attribute the PCs of a range from now on
 *
 * Return: 0; -EINVAL; -EEXIST if it overlaps a range that has not been removed; -ENOMEM.
 */
int kfdprof_sample_decoder_add_code(struct kfdprof_sample_decoder *decoder,
				    const struct kfdprof_sample_code *code,
				    struct kfdprof_error *error);

/**
 * kfdprof_sample_decoder_remove_code() - free a range for reuse. Decode its samples first.
 *
 * Return: 0, or -ENOENT.
 */
int kfdprof_sample_decoder_remove_code(struct kfdprof_sample_decoder *decoder, uint32_t id);

/** Where a dispatch packet is, which is all that a record says of it. */
struct kfdprof_packet_place {
	uint32_t doorbell_id; /* (doorbell address >> 3) & 0x3ff */
	uint32_t queue_size;  /* in packets; at most 2^25 */
	uint64_t index;	      /* the packet's write index in the hardware queue */
};

/**
 * kfdprof_sample_decoder_add_dispatch() - attribute the samples of a packet to @id
 *
 * A queue wraps around, and may reuse a slot while the samples of its last dispatch are still to
 * come, or while that still runs. So the dispatches of a slot line up in the order added, and each
 * has the samples up to its end. The last in line has all later ones too.
 *
 * Return: 0; -EINVAL; -ENOMEM.
 */
int kfdprof_sample_decoder_add_dispatch(struct kfdprof_sample_decoder *decoder,
					const struct kfdprof_packet_place *place, uint64_t id,
					struct kfdprof_error *error);

/**
 * kfdprof_sample_decoder_end_dispatch() - end the first dispatch at @place that has not ended
 * @time: on the clock of the records: at or after its last sample, and before its successor's first
 *
 * Return: 0, or -ENOENT.
 */
int kfdprof_sample_decoder_end_dispatch(struct kfdprof_sample_decoder *decoder,
					const struct kfdprof_packet_place *place, uint64_t time);

/**
 * kfdprof_sample_decoder_forget() - say that all samples up to @time have been decoded
 *
 * Drops the dispatches that had ended by then, which keeps memory constant.
 */
void kfdprof_sample_decoder_forget(struct kfdprof_sample_decoder *decoder, uint64_t time);

#ifdef __cplusplus
}
#endif
#endif
