// SPDX-License-Identifier: MIT
#include "tests/support/att_mutation.h"

#include "tests/support/test.h"

#define HEADER 8
#define MAX_STRETCH 256

struct digest {
	uint64_t hash, insts, stitched, waves, events;
};

static void mix(struct digest *digest, uint64_t value)
{
	digest->hash ^= value;
	digest->hash = random_next(&digest->hash);
}

static int mix_insts(void *user, struct kfdprof_att_wave *wave,
		     const struct kfdprof_att_inst *insts, size_t count)
{
	struct digest *digest = user;

	for (const struct kfdprof_att_inst *inst = insts; inst < insts + count; inst++) {
		if (!strcmp(kfdprof_att_category_name(inst->category), "unknown"))
			fail_msg("category %u", inst->category);
		mix(digest, wave->index ^ (uint64_t)inst->time << 8);
		mix(digest, (uint64_t)inst->duration << 32 ^ inst->stall);
		mix(digest, inst->site ? inst->site->pc.address : inst->category);
		digest->stitched += inst->site != NULL;
	}
	digest->insts += count;
	return 0;
}

static int mix_wait(void *digest, struct kfdprof_att_wave *wave unused_arg,
		    const struct kfdprof_att_wait *wait)
{
	for (size_t i = 0; i < wait->released_count; i++) {
		assert_true(wait->released[i].index < wait->index);
		mix(digest, wait->released[i].site->pc.address);
	}
	return 0;
}

static int mix_wave(void *digest, struct kfdprof_att_wave *wave)
{
	for (size_t i = 0; i < wave->timeline_count; i++) {
		assert_in_range(wave->timeline[i].state, 0, KFDPROF_ATT_STALLED);
		mix(digest, wave->timeline[i].duration);
	}
	mix(digest, wave->end);
	((struct digest *)digest)->waves++;
	return 0;
}

static int mix_events(void *digest, const struct kfdprof_att_occupancy *events, size_t count)
{
	for (size_t i = 0; i < count; i++)
		mix(digest, events[i].time ^ events[i].entry.address);
	((struct digest *)digest)->events += count;
	return 0;
}

static struct digest decode(const uint8_t *bytes, size_t size, const struct kfdprof_code *code,
			    size_t piece)
{
	struct digest digest = {};
	struct kfdprof_decoder_opts opts = {
		sizeof(opts), &digest, mix_insts, mix_wait, mix_wave, mix_events, .timelines = true,
	};
	const struct kfdprof_att_summary *summary;
	const struct kfdprof_att_site *site = NULL;
	struct kfdprof_decoder *decoder;
	struct kfdprof_error error;
	uint64_t hits = 0;

	assert_ok(kfdprof_decoder_create(&opts, &decoder, &error), error);
	if (code)
		assert_ok(kfdprof_decoder_add_code(decoder, code, 0, 0, &error), error);
	for (size_t done = 0; done < size; done += piece)
		assert_ok(kfdprof_decoder_feed(decoder, bytes + done, MIN(piece, size - done),
					       &error),
			  error);
	assert_ok(kfdprof_decoder_finish(decoder, &error), error);
	summary = kfdprof_decoder_summary(decoder);
	while ((site = kfdprof_decoder_next_site(decoder, site)))
		hits += site->cost.hits;
	assert_int_equal(hits, digest.stitched);
	assert_int_equal(summary->stitched, digest.stitched);
	assert_int_equal(summary->insts, digest.insts);
	assert_int_equal(summary->waves, digest.waves);
	assert_int_equal(summary->occupancy, digest.events);
	assert_int_equal(summary->size, size);
	if (summary->decoded != size) {
		assert_true(summary->decoded < size);
		assert_true(summary->problems[KFDPROF_ATT_TRUNCATED].count ||
			    summary->problems[KFDPROF_ATT_GARBLED].count);
	}
	kfdprof_decoder_destroy(decoder);
	return digest;
}

/* Returns the new size. The header is left alone. */
static size_t mutate(uint8_t *bytes, size_t size, uint64_t *seed)
{
	size_t at = HEADER + random_below(seed, size - HEADER);
	size_t length = 1 + random_below(seed, MIN(size - at, MAX_STRETCH));
	size_t other = HEADER + random_below(seed, size - HEADER - length + 1);

	switch (random_below(seed, 8)) {
	case 0:
		return at + 1;
	case 1:
		memmove(bytes + at + 1, bytes + at + length, size - at - length);
		return size - length + 1;
	case 2:
		memmove(bytes + at, bytes + other, length);
		return size;
	case 3:
		for (size_t i = 0; i < length; i++)
			bytes[at + i] = random_next(seed);
		return size;
	default:
		bytes[at] ^= BIT(random_below(seed, 8));
		return size;
	}
}

void assert_survives_mutation(const uint8_t *trace, size_t size, const struct kfdprof_code *code,
			      uint64_t seed, unsigned int rounds)
{
	auto_free uint8_t *bytes = malloc(size + 1);
	const char *factor = getenv("MUTATION_FACTOR");

	assert_non_null(bytes);
	for (rounds *= factor ? strtoul(factor, NULL, 10) : 1; rounds; rounds--) {
		size_t left = size;
		struct digest whole, pieces;

		memcpy(bytes, trace, size);
		for (uint64_t changes = 1 + random_below(&seed, 6); changes; changes--)
			left = mutate(bytes, left, &seed);
		whole = decode(bytes, left, code, left);
		pieces = decode(bytes, left, code, 1 + random_below(&seed, 5000));
		assert_memory_equal(&whole, &pieces, sizeof(whole));
	}
}
