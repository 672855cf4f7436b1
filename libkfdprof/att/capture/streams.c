// SPDX-License-Identifier: MIT
#include "libkfdprof/att/capture/streams.h"

#define COMPUTE_THREAD_TRACE_ENABLE 0x2e1e
#define USERDATA_2 0xc342
#define USERDATA_3 0xc343

#define GCN_MODE 0xc336
#define GCN_TOKEN_MASK2 0xc338
#define GCN_HIWATER 0xc33b
#define GCN_MODE_OFF 0x02040000 /* compute waves only; flush often */
#define GCN_MODE_ON 0x02240000
#define GCN_HIWATER_LEVEL 6
#define GCN_RESET_BUFFER BIT(31)
#define GCN_BUSY BIT(30)
#define GCN_POLLED_REGISTER 0x338

#define RDNA_MODE_ON 1
#define RDNA_FINISH_PENDING 0x3fc
#define RDNA_BUSY BIT(25)
#define RDNA_TOP_AND_BOTTOM_EVENTS 3
#define EVENT_THREAD_TRACE_FINISH 0x37

/* COPY_DATA control words. */
#define CLOCK_TO_MEMORY 0x02112509
#define MEMORY_TO_REGISTER 0x02002001
#define CLOCK_TO_REGISTER 0x02102009

/* What the trace's reader finds in the user data. */
#define MARKERS_ON 0x434f5200
#define MARKERS_VERSION 0x80201
#define MARKER_CODE_OBJECT 4
#define MARKER_CLOCK 5
#define MAX_SHORT_ID low_bits(30)

enum marker_field {
	COMMIT,
	SIZE_LOW,
	ADDRESS_LOW,
	ADDRESS_HIGH,
	SIZE_HIGH,
	ID_LOW,
	ID_HIGH
};

#define record_field(setup, index, field)                              \
	((setup)->control + (index) * sizeof(struct kp_trace_record) + \
	 offsetof(struct kp_trace_record, field))

static uint32_t se_count(const struct kp_trace_setup *setup)
{
	return MIN(setup->gpu->xcc_count * setup->gpu->se_per_xcc, KFDPROF_TRACE_MAX_SES);
}

/* Traced or not, these SEs are given a buffer and read back. */
static uint64_t programmed_ses(const struct kp_trace_setup *setup)
{
	return setup->hw->idle_token_mask ? low_bits(se_count(setup)) : setup->params->se_mask;
}

static void set(struct kp_pm4 *pm4, const struct kp_trace_setup *setup, uint32_t reg,
		uint32_t value)
{
	if (setup->hw->privileged)
		kp_pm4_copy_to_register(pm4, reg, value);
	else
		kp_pm4_set_uconfig(pm4, reg, value);
}

typedef void se_step(struct kp_pm4 *pm4, const struct kp_trace_setup *setup, uint32_t se);

static void for_ses(struct kp_pm4 *pm4, const struct kp_trace_setup *setup, uint64_t ses,
		    se_step *step)
{
	const struct kfdprof_gpu_info *gpu = setup->gpu;

	for_each_set_bit(se, ses) {
		size_t section = kp_pm4_begin_xcc(pm4, se / gpu->se_per_xcc, gpu->xcc_count);

		kp_pm4_select(pm4, kp_grbm_index(se % gpu->se_per_xcc, 0, KP_ALL));
		step(pm4, setup, se);
		kp_pm4_end_xcc(pm4, section);
	}
}

static uint32_t target_mask(const struct kp_trace_setup *setup)
{
	return setup->hw->mask | setup->params->target_cu << setup->hw->target_shift |
	       setup->params->simd_select << setup->hw->simd_shift;
}

static void set_buffer(struct kp_pm4 *pm4, const struct kp_trace_setup *setup, uint32_t se)
{
	const struct kp_trace_registers *reg = &setup->hw->reg;
	uint64_t offset = kp_trace_region_offset(setup->params, se);
	uint64_t first_page = (setup->data + offset) / KP_TRACE_PAGE;
	uint32_t pages = (kp_trace_region_offset(setup->params, se + 1) - offset) / KP_TRACE_PAGE;

	set(pm4, setup, reg->size, reg->base_high ? pages : pages << 8 | first_page >> 32);
	set(pm4, setup, reg->base, first_page);
	if (reg->base_high)
		set(pm4, setup, reg->base_high, first_page >> 32);
}

static void read_back(struct kp_pm4 *pm4, const struct kp_trace_setup *setup, uint32_t se)
{
	const struct kp_trace_registers *reg = &setup->hw->reg;

	kp_pm4_read_register(pm4, reg->status, record_field(setup, se, status), KP_COPY_CONFIRM);
	kp_pm4_read_register(pm4, reg->counter, record_field(setup, se, counter), KP_COPY_CONFIRM);
	kp_pm4_read_register(pm4, reg->write_pointer, record_field(setup, se, write_pointer),
			     KP_COPY_CONFIRM);
	if (reg->status2)
		kp_pm4_read_register(pm4, reg->status2, record_field(setup, se, status2),
				     KP_COPY_CONFIRM);
}

static void flush_control(struct kp_pm4 *pm4, const struct kp_trace_setup *setup)
{
	kp_pm4_flush(pm4, setup->control, se_count(setup) * sizeof(struct kp_trace_record));
}

static void flush_buffers(struct kp_pm4 *pm4, const struct kp_trace_setup *setup)
{
	kp_pm4_select(pm4, KP_GRBM_BROADCAST);
	flush_control(pm4, setup);
	if (setup->hw->flush_data)
		kp_pm4_flush(pm4, setup->data, setup->params->buffer_size);
}

static void switch_markers_on(struct kp_pm4 *pm4)
{
	kp_pm4_set_uconfig(pm4, USERDATA_2, MARKERS_ON);
	kp_pm4_set_uconfig(pm4, USERDATA_2, MARKERS_VERSION);
}

/* gfx9 has no real-time token, so the clock goes in as user data. Leaves the XCCs on broadcast. */
static void stamp_gcn_clock(struct kp_pm4 *pm4, const struct kp_trace_setup *setup, uint64_t first)
{
	const struct kfdprof_gpu_info *gpu = setup->gpu;

	for (uint32_t xcc = 0; xcc * gpu->se_per_xcc < se_count(setup); xcc++) {
		uint64_t clock = first + xcc * sizeof(struct kp_trace_record);
		size_t section;

		if (!(setup->params->se_mask >> xcc * gpu->se_per_xcc & low_bits(gpu->se_per_xcc)))
			continue;
		section = kp_pm4_begin_xcc(pm4, xcc, gpu->xcc_count);
		kp_pm4_select(pm4, KP_GRBM_BROADCAST);
		kp_pm4_set_uconfig(pm4, USERDATA_3, MARKER_CLOCK);
		kp_pm4_copy(pm4, CLOCK_TO_MEMORY, 0, clock);
		kp_pm4_copy(pm4, MEMORY_TO_REGISTER, clock, USERDATA_3);
		kp_pm4_copy(pm4, MEMORY_TO_REGISTER, clock + 4, USERDATA_3);
		kp_pm4_copy(pm4, CLOCK_TO_REGISTER, 0, USERDATA_3);
		kp_pm4_end_xcc(pm4, section);
	}
}

static void start_gcn_se(struct kp_pm4 *pm4, const struct kp_trace_setup *setup, uint32_t se)
{
	set(pm4, setup, GCN_TOKEN_MASK2, UINT32_MAX);
	kp_pm4_copy_to_register(pm4, setup->hw->reg.status, 0);
	set_buffer(pm4, setup, se);
	set(pm4, setup, setup->hw->reg.control, GCN_RESET_BUFFER);
	kp_pm4_wait_idle(pm4);
	set(pm4, setup, GCN_MODE, GCN_MODE_ON);
}

static void start_gcn(struct kp_pm4 *pm4, const struct kp_trace_setup *setup)
{
	kp_pm4_wait_idle(pm4);
	set(pm4, setup, setup->hw->reg.mask, target_mask(setup));
	set(pm4, setup, setup->hw->reg.token_mask, setup->hw->token_mask);
	set(pm4, setup, GCN_MODE, GCN_MODE_OFF);
	set(pm4, setup, GCN_HIWATER, GCN_HIWATER_LEVEL);
	for_ses(pm4, setup, setup->params->se_mask, start_gcn_se);
	kp_pm4_wait_idle(pm4);
	switch_markers_on(pm4);
	stamp_gcn_clock(pm4, setup, record_field(setup, 0, start_clock));
}

static void stop_gcn_se(struct kp_pm4 *pm4, const struct kp_trace_setup *setup, uint32_t se)
{
	/* This always holds at once. It is what hardware is known to accept; a real wait is not. */
	kp_pm4_wait_register(pm4, GCN_POLLED_REGISTER, GCN_BUSY, KP_WAIT_NOT_EQUAL, 1,
			     setup->hw->poll_interval);
	read_back(pm4, setup, se);
}

static void stop_gcn(struct kp_pm4 *pm4, const struct kp_trace_setup *setup)
{
	stamp_gcn_clock(pm4, setup, record_field(setup, 0, stop_clock));
	kp_pm4_wait_idle(pm4);
	set(pm4, setup, GCN_MODE, GCN_MODE_OFF);
	kp_pm4_wait_idle(pm4);
	for_ses(pm4, setup, setup->params->se_mask, stop_gcn_se);
	flush_buffers(pm4, setup);
	set(pm4, setup, setup->hw->reg.size, 0);
	set(pm4, setup, setup->hw->reg.control, GCN_RESET_BUFFER);
	kp_pm4_wait_idle(pm4);
	flush_control(pm4, setup);
}

static void start_rdna_se(struct kp_pm4 *pm4, const struct kp_trace_setup *setup, uint32_t se)
{
	const struct kp_trace_hw *hw = setup->hw;

	set_buffer(pm4, setup, se);
	if (!hw->pointer_is_address)
		set(pm4, setup, hw->reg.write_pointer, 0);
	set(pm4, setup, hw->reg.mask, target_mask(setup));
	set(pm4, setup, hw->reg.token_mask,
	    setup->params->se_mask & BIT(se) ? hw->token_mask : hw->idle_token_mask);
	set(pm4, setup, hw->reg.control, hw->control | RDNA_MODE_ON);
}

static void enable_compute(struct kp_pm4 *pm4, const struct kp_trace_setup *setup unused_arg,
			   uint32_t se unused_arg)
{
	kp_pm4_set_sh(pm4, COMPUTE_THREAD_TRACE_ENABLE, 1);
}

static void start_rdna(struct kp_pm4 *pm4, const struct kp_trace_setup *setup)
{
	const struct kp_trace_registers *reg = &setup->hw->reg;

	kp_pm4_copy_to_register(pm4, reg->status, 0);
	if (reg->event_control)
		set(pm4, setup, reg->event_control, RDNA_TOP_AND_BOTTOM_EVENTS);
	for_ses(pm4, setup, programmed_ses(setup), start_rdna_se);
	for_ses(pm4, setup, setup->params->se_mask, enable_compute);
	kp_pm4_select(pm4, KP_GRBM_BROADCAST);
	kp_pm4_wait_idle(pm4);
	switch_markers_on(pm4);
}

static void stop_rdna(struct kp_pm4 *pm4, const struct kp_trace_setup *setup)
{
	const struct kp_trace_hw *hw = setup->hw;

	kp_pm4_set_sh(pm4, COMPUTE_THREAD_TRACE_ENABLE, 0);
	if (hw->needs_finish_event)
		kp_pm4_packet(pm4, KP_PM4_EVENT_WRITE, EVENT_THREAD_TRACE_FINISH);
	kp_pm4_wait_register(pm4, hw->reg.status, RDNA_FINISH_PENDING, KP_WAIT_EQUAL, 0,
			     hw->poll_interval);
	set(pm4, setup, hw->reg.control, hw->control);
	kp_pm4_wait_register(pm4, hw->reg.status, RDNA_BUSY, KP_WAIT_EQUAL, 0, hw->poll_interval);
	for_ses(pm4, setup, programmed_ses(setup), read_back);
	flush_buffers(pm4, setup);
}

static const struct {
	void (*start)(struct kp_pm4 *pm4, const struct kp_trace_setup *setup);
	void (*stop)(struct kp_pm4 *pm4, const struct kp_trace_setup *setup);
} sequences[] = {
	[KP_TRACE_GCN] = { start_gcn, stop_gcn },
	[KP_TRACE_RDNA] = { start_rdna, stop_rdna },
};

void kp_trace_emit_start(struct kp_pm4 *pm4, const struct kp_trace_setup *setup)
{
	kp_pm4_select(pm4, KP_GRBM_BROADCAST);
	sequences[setup->hw->design].start(pm4, setup);
}

void kp_trace_emit_stop(struct kp_pm4 *pm4, const struct kp_trace_setup *setup)
{
	kp_pm4_select(pm4, KP_GRBM_BROADCAST);
	kp_pm4_wait_idle(pm4);
	sequences[setup->hw->design].stop(pm4, setup);
	kp_pm4_wait_idle(pm4);
}

static void mark(struct kp_pm4 *pm4, enum marker_field field, uint32_t value)
{
	kp_pm4_set_uconfig(pm4, USERDATA_2, MARKER_CODE_OBJECT | field << 8);
	kp_pm4_set_uconfig(pm4, USERDATA_2, value);
}

void kp_trace_emit_marker(struct kp_pm4 *pm4, const struct kp_trace_hw *hw,
			  const struct kfdprof_code_marker *marker)
{
	uint32_t commit = (marker->event == KFDPROF_CODE_UNLOADED) |
			  (marker->event == KFDPROF_CODE_PRESENT) << 1;

	kp_pm4_select(pm4, KP_GRBM_BROADCAST);
	/* The start stream said this while only the last traced SE of each XCC was selected. */
	if (hw->design == KP_TRACE_GCN)
		switch_markers_on(pm4);
	if (marker->event != KFDPROF_CODE_UNLOADED) {
		mark(pm4, ADDRESS_LOW, marker->load_address);
		mark(pm4, ADDRESS_HIGH, marker->load_address >> 32);
		mark(pm4, SIZE_LOW, marker->size);
		mark(pm4, SIZE_HIGH, marker->size >> 32);
	}
	if (marker->id > MAX_SHORT_ID) {
		mark(pm4, ID_LOW, marker->id);
		mark(pm4, ID_HIGH, marker->id >> 32);
	} else {
		commit |= marker->id << 2;
	}
	mark(pm4, COMMIT, commit);
}
