// SPDX-License-Identifier: MIT
#include "tests/support/fake_trace.h"

struct kfdprof_att_summary rig_decode(const struct rig *rig, const void *trace, size_t size,
				      unsigned int target_cu,
				      const struct kfdprof_decoder_opts *opts)
{
	uint64_t gfx9_header = 0x11 | 4 << 13 | 0xf << 16 | target_cu << 20;
	struct kfdprof_att_summary summary;
	struct kfdprof_decoder *decoder;
	struct kfdprof_error error;

	assert_ok(kfdprof_decoder_create(opts, &decoder, &error), error);
	assert_ok(kfdprof_decoder_add_code(decoder, rig->code, 0, rig->queue->code_address, &error),
		  error);
	if (rig->info->target < 100000)
		assert_ok(kfdprof_decoder_feed(decoder, &gfx9_header, 8, &error), error);
	assert_ok(kfdprof_decoder_feed(decoder, trace, size, &error), error);
	assert_ok(kfdprof_decoder_finish(decoder, &error), error);
	summary = *kfdprof_decoder_summary(decoder);
	kfdprof_decoder_destroy(decoder);
	return summary;
}

void assert_whole_trace(const struct kfdprof_att_summary *summary, uint64_t waves)
{
	for (enum kfdprof_att_problem problem = 0; problem < KFDPROF_ATT_PROBLEMS; problem++)
		if (summary->problems[problem].count)
			fail_msg("at byte %zu, %s", (size_t)summary->problems[problem].offset,
				 kfdprof_att_problem_text(problem));
	assert_int_equal(summary->waves, waves);
	assert_int_equal(summary->waves, fakekfd_hw_tally().traced_waves);
	assert_int_equal(summary->insts, fakekfd_hw_tally().traced_instructions);
	assert_int_equal(summary->stitched, summary->insts);
	assert_true(summary->insts >= 10 * waves);
}
