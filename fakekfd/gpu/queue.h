/* SPDX-License-Identifier: MIT */
/* User-mode queues, and what their packet processors share. All of it needs the engine's lock. */
#pragma once

#include "fakekfd/gpu/memory.h"

#define FK_CU_MASK_BITS 1024
#define FK_IB_DEPTH 4
#define FK_LONGEST_BATCH 256 /* of hipStreamBatchMemOp() */
#define FK_SH_BASE 0x2c00
#define FK_SH_COUNT 0x400
#define FK_MAX_CUS (FK_MAX_XCCS * FK_MAX_SES * FK_MAX_SAS * 32)

/* What came of trying a packet. */
enum fk_step {
	FK_DONE,
	FK_BLOCKED, /* try it again, unless the queue has halted */
};

/* An indirect buffer that is being run. */
struct fk_ib {
	uint64_t address;
	uint32_t dwords, position;
	uint32_t xccs;	    /* that run it */
	uint32_t predicate; /* those of them that run the dwords before predicate_end */
	uint32_t predicate_end;
};

/* Where a queue's waves go. Kept from one dispatch to the next, as it seldom changes. */
struct fk_placement {
	bool masked, stale;
	uint32_t mask_bits;
	uint32_t mask[FK_CU_MASK_BITS / 32];
	struct fk_cu cus[FK_MAX_CUS];
	uint64_t cu_waves[FK_MAX_CUS];
	uint64_t most_waves; /* on any one CU */
	unsigned int wave_size;
};

enum fk_queue_buffer {
	FK_RING,
	FK_READ_POINTER,
	FK_WRITE_POINTER,
	FK_EOP,
	FK_SAVE_AREA,
	FK_QUEUE_BUFFERS,
};

struct fk_queue {
	struct fk_device *device;
	uint32_t id, doorbell_id;
	enum kfd_queue_type type;
	uint32_t xccs; /* that run its packets */
	bool active, halted;
	struct fk_queue_birth birth;
	uint32_t resets; /* of the GPU, when the queue was made */
	struct fk_buffer *buffers[FK_QUEUE_BUFFERS];
	uint64_t read_pointer_address, save_area_address;
	char *ring;
	uint64_t ring_size;
	uint64_t *read_pointer, *write_pointer, *doorbell;
	uint64_t position, limit; /* in AQL packets, PM4 dwords or SDMA bytes */

	/* The packet in hand. */
	bool started;
	uint64_t started_ns;
	unsigned int dependencies_met;
	struct fk_ib ibs[FK_IB_DEPTH];
	unsigned int ib_depth;
	uint64_t atomic_result[FK_MAX_XCCS];
	bool batch_done[FK_LONGEST_BATCH];
	struct fk_dispatch dispatch;
	struct fk_body_run *body;
	bool hardware_done; /* with the dispatch, which waits only for its body */

	uint32_t sh[FK_MAX_XCCS][FK_SH_COUNT];
	struct fk_placement placement;
};

/* Gives every queue a turn. Returns whether any got somewhere. */
bool fk_queues_run(void);
bool fk_queues_exist(void);
bool fk_runtime_is_enabled(void);
struct fk_queue *fk_queue_by_id(uint32_t id);
void fk_queues_forget(bool forked);

int fk_create_queue(struct fk_call *call);
int fk_destroy_queue(struct fk_call *call);
int fk_update_queue(struct fk_call *call);
int fk_alloc_queue_gws(struct fk_call *call);
int fk_runtime_enable(struct fk_call *call);
int fk_set_cu_mask(struct fk_call *call);

/* Whether the doorbell has announced anything past the queue's position. */
bool fk_queue_has_work(struct fk_queue *queue);
void fk_queue_advance(struct fk_queue *queue, uint64_t amount);

/* Copies from the ring, at the byte @offset from its start and wrapping round. */
void fk_ring_read(const struct fk_queue *queue, uint64_t offset, void *to, size_t size);

/* Each tries the next packet of its kind of queue. */
enum fk_step fk_aql_step(struct fk_queue *queue);
enum fk_step fk_pm4_step(struct fk_queue *queue);
enum fk_step fk_sdma_step(struct fk_queue *queue);

/* Runs one PM4 packet that lies outside any indirect buffer, and all that it leads to. */
enum fk_step fk_pm4_run(struct fk_queue *queue, const uint32_t *words, uint32_t dwords);

/* Halts the queue with a message, and tells its runtime. Returns FK_BLOCKED. */
printf_like(3, 4) enum fk_step
	fk_queue_error(struct fk_queue *queue, enum kfd_queue_exception exception,
		       const char *format, ...);
void fk_queue_fault(struct fk_queue *queue, uint64_t address, bool read_only);

/* Memory as a queue sees it. A bad address halts the queue, and these return NULL or false. */
const void *fk_queue_readable(struct fk_queue *queue, uint64_t address, uint64_t size);
void *fk_queue_writable(struct fk_queue *queue, uint64_t address, uint64_t size);
bool fk_queue_load(struct fk_queue *queue, uint64_t address, unsigned int size, uint64_t *value);
bool fk_queue_store(struct fk_queue *queue, uint64_t address, unsigned int size, uint64_t value);
bool fk_queue_copy(struct fk_queue *queue, uint64_t to, uint64_t from, uint64_t size);
bool fk_queue_fill(struct fk_queue *queue, uint64_t to, uint64_t size, const void *pattern,
		   size_t pattern_size);

/* A box of rows in memory; all in bytes. */
struct fk_box {
	uint64_t address, row_pitch, slice_pitch;
};
bool fk_queue_copy_box(struct fk_queue *queue, struct fk_box to, struct fk_box from,
		       const uint64_t extent[3]);

/* Bits of an atomic operation's number. */
#define FK_ATOMIC_WIDE 0x20
#define FK_ATOMIC_DISCARDS_RESULT 0x40

/* An atomic operation, by the L2 cache's number for it, which PM4 and SDMA both use. */
bool fk_queue_atomic(struct fk_queue *queue, unsigned int operation, uint64_t address,
		     uint64_t operand, uint64_t expected, uint64_t *old);

/* The comparisons of PM4's WAIT_REG_MEM and SDMA's POLL_REGMEM. */
bool fk_poll_passes(unsigned int function, uint32_t value, uint32_t reference);

static inline uint64_t fk_qword(const uint32_t *dwords)
{
	return (uint64_t)dwords[1] << 32 | dwords[0];
}

static inline enum fk_step fk_done_if(bool done)
{
	return done ? FK_DONE : FK_BLOCKED;
}
