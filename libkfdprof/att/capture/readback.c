// SPDX-License-Identifier: MIT
/* From the status that the stop stream saved to each SE's trace. */
#include "libkfdprof/att/capture/tracer.h"

#define POINTER_UNIT 32
#define ADDRESS_POINTER_BITS 29

#define GCN_HEADER_MAGIC (0x11 | 4 << 13)

static uint64_t bytes_written(const struct kp_trace_hw *hw, uint32_t pointer, uint64_t address,
			      uint64_t capacity)
{
	uint64_t bytes = (pointer & low_bits(hw->pointer_bits)) * POINTER_UNIT;
	uint64_t past_base = (bytes - address) & low_bits(ADDRESS_POINTER_BITS);

	/* Sources disagree on whether gfx11.5 counts from the base: take what fits. */
	if (hw->pointer_is_address && (past_base <= capacity || bytes > capacity))
		bytes = past_base;
	return MIN(bytes, capacity);
}

/* A gfx9 trace does not say what was traced, so its file begins with that. */
static void write_gcn_header(struct kfdprof_se_trace *trace,
			     const struct kfdprof_trace_params *params)
{
	uint64_t header = GCN_HEADER_MAGIC | params->simd_select << 16 | params->target_cu << 20 |
			  trace->se << 26;

	memcpy(trace->header, &header, sizeof(header));
	trace->header_size = sizeof(header);
}

static struct kfdprof_se_trace read_se(const struct kfdprof_tracer *tracer,
				       const struct kfdprof_trace_params *params, uint32_t se)
{
	const struct kp_trace_record *record =
		(const struct kp_trace_record *)tracer->control.host + se;
	uint64_t offset = kp_trace_region_offset(params, se);
	const struct kp_trace_hw *hw = tracer->hw;
	struct kfdprof_se_trace trace = {
		.data = (const char *)tracer->data.host + offset,
		.size = bytes_written(hw, record->write_pointer, tracer->data.gpu_address + offset,
				      params->se_buffer_size),
		.se = se,
		.faulted = record->status & hw->status_error,
	};

	/* Where there is no flag, the pointer stops within one unit of the end. */
	trace.full = record->status & hw->status_full || record->status2 & hw->status2_full ||
		     trace.size + POINTER_UNIT >= params->se_buffer_size;
	if (hw->design == KP_TRACE_GCN)
		write_gcn_header(&trace, params);
	return trace;
}

const struct kfdprof_trace *kfdprof_tracer_read(struct kfdprof_tracer *tracer,
						const struct kfdprof_trace_program *program)
{
	struct kfdprof_trace *trace = &tracer->trace;

	*trace = (struct kfdprof_trace){ .params = &program->params, .ses = tracer->ses };
	for_each_set_bit(se, program->params.se_mask) {
		tracer->ses[trace->se_count] = read_se(tracer, &program->params, se);
		if (tracer->ses[trace->se_count++].full)
			trace->caveats |= KFDPROF_CAVEAT_BUFFER_FULL;
	}
	return trace;
}
