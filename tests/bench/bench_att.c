// SPDX-License-Identifier: MIT
/* Decoding real thread traces, stitched, against zlib's crc32 of the same bytes. */
#include <zlib.h>

#include "tests/support/att_reference.h"
#include "tests/support/bench.h"

struct work {
	const struct att_sample *sample;
	const uint8_t *bytes;
	size_t size;	      /* 0 at first stands for the whole trace */
	unsigned int repeats; /* how often the trace is fed, as one long one */
	struct kfdprof_decoder *decoder;
	uint64_t insts, waves, events;
};

static int count_insts(void *user, struct kfdprof_att_wave *wave unused_arg,
		       const struct kfdprof_att_inst *insts, size_t count)
{
	bench_keep(insts);
	((struct work *)user)->insts += count;
	return 0;
}

static int count_wave(void *user, struct kfdprof_att_wave *wave unused_arg)
{
	((struct work *)user)->waves++;
	return 0;
}

static int count_events(void *user, const struct kfdprof_att_occupancy *events, size_t count)
{
	bench_keep(events);
	((struct work *)user)->events += count;
	return 0;
}

static void decode(void *context)
{
	struct work *work = context;
	const struct att_sample *sample = work->sample;

	work->insts = work->waves = work->events = 0;
	for (unsigned int i = 0; i < work->repeats; i++)
		assert_int_equal(kfdprof_decoder_feed(work->decoder, work->bytes, work->size, NULL),
				 0);
	assert_int_equal(kfdprof_decoder_finish(work->decoder, NULL), 0);
	assert_int_equal(work->insts, work->repeats * sample->insts);
	assert_int_equal(work->waves, work->repeats * sample->waves);
	assert_int_equal(work->events, work->repeats * sample->occupancy);
	assert_int_equal(kfdprof_decoder_summary(work->decoder)->stitched,
			 work->repeats * (sample->insts - sample->unmapped));
}

static void checksum(void *context)
{
	const struct work *work = context;
	uLong sum = 0;

	for (unsigned int i = 0; i < work->repeats; i++)
		sum = crc32(sum, work->bytes, work->size);
	bench_keep(&sum);
}

static void compare(const char *row, double limit, const char *what, struct work work)
{
	struct kfdprof_decoder_opts opts = {
		.size = sizeof(opts),
		.user = &work,
		.insts = count_insts,
		.wave = count_wave,
		.occupancy = count_events,
		.timelines = true,
	};
	struct kfdprof_code *code;
	size_t size;

	work.bytes = (const uint8_t *)read_whole_file(work.sample->path, &size);
	work.size = work.size ?: size;
	work.decoder = att_sample_decoder(work.sample, &opts, &code);
	bench_compare(row, limit, what, (struct bench_side){ decode, &work },
		      (struct bench_side){ checksum, &work });
	kfdprof_decoder_destroy(work.decoder);
	kfdprof_code_close(code);
}

static void measure(const char *row, double limit, const char *trace, unsigned int repeats)
{
	compare(row, limit, repeats > 1 ? text_of("%s, %u times over", trace, repeats) : trace,
		(struct work){ .sample = att_sample_named(trace), .repeats = repeats });
}

/* What a trace costs however short it is. @trace has no waves. */
static void measure_call(const char *row, const char *trace)
{
	compare(row, 0, text_of("%s, the first 40 bytes", trace),
		(struct work){ .sample = att_sample_named(trace), .size = 40, .repeats = 1 });
}

/* AMD's decoder always builds the waves' timelines, so these rows do too. */
int main(void)
{
	if (!bench_has_reference("att_*"))
		return 0;
	measure("att_gfx950", 31, "gfx950/torch_random/se0.att", 1);
	measure("att_gfx1200", 34, "gfx1200/matmul_large/se0.att", 1);
	measure("att_tenfold", 0, "gfx1200/matmul_large/se0.att", 10);
	measure("att_mxfp4", 0, "gfx950/mxfp4/se0.att", 1);
	measure("att_unstitched", 0, "gfx942/attention/se0.att", 1);
	measure("att_short_waves", 0, "gfx1200/elementwise/se0.att", 1);
	measure("att_small", 0, "gfx1100/sync_a/se1.att", 1);
	measure("att_empty_gfx950", 0, "gfx950/empty/se0.att", 1);
	measure("att_empty_gfx1100", 0, "gfx1100/sync_a/se3.att", 1);
	measure("att_empty_gfx1200", 0, "gfx1200/empty/se0.att", 1);
	measure_call("att_call_gfx950", "gfx950/empty/se0.att");
	measure_call("att_call_gfx1200", "gfx1200/empty/se0.att");
	return 0;
}
