// SPDX-License-Identifier: MIT
/* What packets do to memory. */
#include <inttypes.h>
#include <sys/mman.h>

#include "fakekfd/gpu/queue.h"

#define LARGE_FILL (1U << 20)

enum atomic_operation {
	ATOMIC_SWAP = 0x07,
	ATOMIC_COMPARE_SWAP = 0x08,
	ATOMIC_ADD = 0x0f,
	ATOMIC_SUBTRACT = 0x10,
};

/* At least one byte, or nothing after a fault. */
static struct fk_span reach_some(struct fk_queue *queue, uint64_t address, uint64_t size,
				 bool write)
{
	struct fk_span span = fk_span_at(queue->device, address, size);

	if (likely(span.size && (span.writable || !write)))
		return span;
	fk_queue_fault(queue, address, span.size);
	return (struct fk_span){ 0 };
}

static void *reach_all(struct fk_queue *queue, uint64_t address, uint64_t size, bool write)
{
	struct fk_span span = reach_some(queue, address, size, write);

	if (likely(span.size >= size))
		return span.host;
	fk_queue_fault(queue, address + span.size, false);
	return NULL;
}

const void *fk_queue_readable(struct fk_queue *queue, uint64_t address, uint64_t size)
{
	return reach_all(queue, address, size, false);
}

void *fk_queue_writable(struct fk_queue *queue, uint64_t address, uint64_t size)
{
	return reach_all(queue, address, size, true);
}

static void *reach_word(struct fk_queue *queue, uint64_t address, unsigned int size, bool write)
{
	if (likely(!(address & (size - 1))))
		return reach_all(queue, address, size, write);
	fk_queue_unsupported(queue, "address %#" PRIx64 " is not aligned to %u bytes", address,
			     size);
	return NULL;
}

bool fk_queue_load(struct fk_queue *queue, uint64_t address, unsigned int size, uint64_t *value)
{
	void *word = reach_word(queue, address, size, false);

	if (word)
		*value = size == 8 ? __atomic_load_n((uint64_t *)word, __ATOMIC_ACQUIRE)
				   : __atomic_load_n((uint32_t *)word, __ATOMIC_ACQUIRE);
	return word;
}

bool fk_queue_store(struct fk_queue *queue, uint64_t address, unsigned int size, uint64_t value)
{
	void *word = reach_word(queue, address, size, true);

	if (word && size == 8)
		__atomic_store_n((uint64_t *)word, value, __ATOMIC_RELEASE);
	else if (word)
		__atomic_store_n((uint32_t *)word, value, __ATOMIC_RELEASE);
	return word;
}

static bool replace_word(void *word, unsigned int size, uint64_t old, uint64_t new)
{
	return size == 8 ? __sync_bool_compare_and_swap((uint64_t *)word, old, new)
			 : __sync_bool_compare_and_swap((uint32_t *)word, old, new);
}

bool fk_queue_atomic(struct fk_queue *queue, unsigned int operation, uint64_t address,
		     uint64_t operand, uint64_t expected, uint64_t *old)
{
	unsigned int size = operation & FK_ATOMIC_WIDE ? 8 : 4;
	void *word = reach_word(queue, address, size, true);
	uint64_t new;

	do {
		if (!word || !fk_queue_load(queue, address, size, old))
			return false;
		switch (operation & ~(FK_ATOMIC_WIDE | FK_ATOMIC_DISCARDS_RESULT)) {
		case ATOMIC_SWAP:
			new = operand;
			break;
		case ATOMIC_COMPARE_SWAP:
			new = *old == (expected & low_bits(8 * size)) ? operand : *old;
			break;
		case ATOMIC_ADD:
			new = *old + operand;
			break;
		case ATOMIC_SUBTRACT:
			new = *old - operand;
			break;
		default:
			fk_queue_unsupported(queue, "unknown atomic operation %u", operation);
			return false;
		}
	} while (!replace_word(word, size, *old, new));
	return true;
}

bool fk_poll_passes(unsigned int function, uint32_t value, uint32_t reference)
{
	enum {
		LESS = 1,
		EQUAL = 2,
		GREATER = 4
	};
	static const uint8_t accepted[8] = {
		LESS | EQUAL | GREATER, LESS,	 LESS | EQUAL, EQUAL, LESS | GREATER,
		GREATER | EQUAL,	GREATER,
	};

	return accepted[function % 8] & (value < reference    ? LESS
					 : value == reference ? EQUAL
							      : GREATER);
}

bool fk_queue_copy(struct fk_queue *queue, uint64_t to, uint64_t from, uint64_t size)
{
	for (uint64_t done = 0, piece; done < size; done += piece) {
		struct fk_span source = reach_some(queue, from + done, size - done, false);
		struct fk_span target = reach_some(queue, to + done, size - done, true);

		piece = MIN(size - done, MIN(source.size, target.size));
		if (!piece)
			return false;
		memmove(target.host, source.host, piece);
	}
	return true;
}

bool fk_queue_copy_box(struct fk_queue *queue, struct fk_box to, struct fk_box from,
		       const uint64_t extent[3])
{
	for (uint64_t z = 0; z < extent[2] && extent[0] && extent[1]; z++)
		for (uint64_t y = 0; y < extent[1]; y++)
			if (!fk_queue_copy(queue,
					   to.address + z * to.slice_pitch + y * to.row_pitch,
					   from.address + z * from.slice_pitch + y * from.row_pitch,
					   extent[0]))
				return false;
	return true;
}

/* A program may clear more VRAM than the host has memory, so whole pages are given back. */
static void clear(char *start, size_t size)
{
	size_t head = -(uintptr_t)start % FK_PAGE_SIZE;
	size_t middle = (size - head) / FK_PAGE_SIZE * FK_PAGE_SIZE;

	if (madvise(start + head, middle, MADV_REMOVE))
		middle = 0;
	memset(start, 0, head);
	memset(start + head + middle, 0, size - head - middle);
}

static void repeat(char *to, size_t size, const char *pattern, size_t pattern_size, size_t phase)
{
	size_t done = MIN(size, pattern_size);

	for (size_t i = 0; i < done; i++)
		to[i] = pattern[(phase + i) % pattern_size];
	for (; done < size; done *= 2)
		memcpy(to + done, to, MIN(done, size - done));
}

static bool is_zero(const char *bytes, size_t size)
{
	return !bytes[0] && !memcmp(bytes, bytes + 1, size - 1);
}

bool fk_queue_fill(struct fk_queue *queue, uint64_t to, uint64_t size, const void *pattern,
		   size_t pattern_size)
{
	for (uint64_t done = 0, piece; done < size; done += piece) {
		struct fk_span target = reach_some(queue, to + done, size - done, true);

		piece = MIN(size - done, target.size);
		if (!piece)
			return false;
		if (piece >= LARGE_FILL && target.in_file && is_zero(pattern, pattern_size))
			clear(target.host, piece);
		else
			repeat(target.host, piece, pattern, pattern_size, done % pattern_size);
	}
	return true;
}
