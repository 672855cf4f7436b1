// SPDX-License-Identifier: MIT
/* The fake's thread traces, read back through the decoder. */
#include "tests/fakekfd/hw/packets.h"
#include "tests/support/fake_trace.h"
#include "tests/support/llvm.h"

#define ITEMS (2000 * 256)
#define GROUP 256
#define SIZE (1 << 20)
#define TARGET 1
#define USERDATA_2 0xc342

static const char *const machines[] = { "mi210", "mi355x", "rx7900xtx", "rx9070xt", "mi450" };

struct capture {
	uint64_t address;
	size_t size;
	unsigned int se, cu;
	uint32_t token_mask; /* 0 for everything */
	/* What came of it. */
	size_t written;
	bool full, error;
};

static void start(const struct rig *rig, struct capture *capture)
{
	uint64_t page = (capture->address ?: (uintptr_t)raw_alloc(rig->queue, capture->size)) >> 12;
	uint32_t pages = capture->size >> 12, high = page >> 32;
	uint32_t mask = 0x10003 | capture->cu << 4;

	capture->address = page << 12;
	set_on(rig->queue, 1, { GRBM_GFX_INDEX, 0x40000000 | capture->se << 16 });
	if (rig->info->target < 100000)
		set_on(rig->queue, 1, { 0xc330, page }, { 0xc337, high }, { 0xc331, pages },
		       { 0xc332, 0xcf80 | capture->cu }, { 0xc333, capture->token_mask ?: 0xfbc6f },
		       { 0xc33a, 0 }, { 0xc335, BIT(31) }, { 0xc336, 0x02240000 });
	else if (rig->info->target < 120000)
		set_on(rig->queue, 1, { 0xd9e9, pages << 8 | high }, { 0xd9e8, page },
		       { 0xd9ed, mask }, { 0xd9ee, capture->token_mask }, { 0xd9f4, 0 },
		       { 0xd9ec, 1 }, { 0x2e1e, 1 });
	else
		set_on(rig->queue, 1, { 0xd9e6, pages }, { 0xd9e7, page }, { 0xd9e8, high },
		       { 0xd9ef, 0 }, { 0xd9ed, mask }, { 0xd9ee, capture->token_mask },
		       { 0xd9f4, 0 }, { 0xd9ec, 1 }, { 0x2e1e, 1 });
	set(rig->queue, { GRBM_GFX_INDEX, EVERYWHERE });
}

static void stop(const struct rig *rig, struct capture *capture)
{
	bool gfx9 = rig->info->target < 100000;
	uint32_t at = AT(capture->se, 0, 0), status;
	uint32_t busy = gfx9 ? BIT(30) : BIT(25), status_register = gfx9 ? 0xc33a : 0xd9f4;

	assert_true(get(rig->queue, 0, at, status_register) & busy);
	set(rig->queue, { gfx9 ? 0xc336 : 0xd9ec, 0 });
	status = get(rig->queue, 0, at, status_register);
	assert_false(status & busy);
	capture->error = status & BIT(gfx9 ? 28 : 24);
	capture->full = gfx9 ? status >> 31 : get(rig->queue, 0, at, 0xd9f5) & 1;
	capture->written = (size_t)get(rig->queue, 0, at, gfx9 ? 0xc339 : 0xd9ef) * 32;
	if (rig->info->target / 10000 == 11)
		capture->written = (capture->written - capture->address) & low_bits(29);
}

static void trace(const struct rig *rig, struct capture *capture, uint32_t items)
{
	start(rig, capture);
	rig_dispatch(rig, items, GROUP);
	stop(rig, capture);
}

static struct kfdprof_att_summary decode(const struct rig *rig, const struct capture *capture,
					 const struct kfdprof_decoder_opts *opts)
{
	return rig_decode(rig, (void *)capture->address, capture->written, capture->cu, opts);
}

static unsigned int live_target(const struct rig *rig)
{
	return __builtin_ctz(fakekfd_active_cus(0, 0, 0, 0) & ~3U) /
	       (rig->info->simd_per_cu == 2 ? 2 : 1);
}

static int check_order(void *user, struct kfdprof_att_wave *wave,
		       const struct kfdprof_att_inst *insts, size_t count)
{
	unsigned int *categories = user;

	assert_true(insts[0].time >= wave->begin);
	for (size_t i = 0; i < count; i++) {
		*categories |= BIT(insts[i].category);
		assert_true(insts[i].duration >= insts[i].stall && insts[i].stall >= 0);
		if (i && insts[i].time < insts[i - 1].time + insts[i - 1].duration)
			fail_msg("the instruction at %#zx starts before the last has ended",
				 (size_t)insts[i].site->pc.address);
	}
	return 0;
}

TEST(every_generation_decodes_whole)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct rig *rig = rig_boot(.machine = machines[i]);
		struct capture capture = { .size = SIZE, .cu = live_target(rig) };
		unsigned int seen = 0, cus = 0, groups_per_cu = 9;
		struct kfdprof_decoder_opts opts = { sizeof(opts), &seen, .insts = check_order };
		unsigned int waves_per_cu = groups_per_cu * GROUP / rig->wave_size;
		unsigned int expected = BIT(KFDPROF_ATT_SMEM) | BIT(KFDPROF_ATT_SALU) |
					BIT(KFDPROF_ATT_LDS) | BIT(KFDPROF_ATT_VALU) |
					BIT(KFDPROF_ATT_IMMEDIATE) | BIT(KFDPROF_ATT_MESSAGE);
		struct kfdprof_att_summary summary;

		trace(rig, &capture, rig->info->cu_count * groups_per_cu * GROUP);
		summary = decode(rig, &capture, &opts);
		assert_whole_trace(&summary,
				   waves_per_cu /
					   (rig->wave_size == 64 ? 1 : rig->info->simd_per_cu));
		for (unsigned int sa = 0; sa < rig->info->sa_per_se; sa++)
			cus += __builtin_popcount(fakekfd_active_cus(0, 0, 0, sa));
		assert_int_equal(summary.occupancy, 2 * cus * waves_per_cu);
		assert_int_equal(seen & expected, expected);
		assert_false(capture.full || capture.error);
	}
}

/* Its loop has the test at the top, so the way out is a branch that is taken the second time. */
static const char loop_and_call[] =
	"__attribute__((noinline)) static float scale(float x) { return x * x + 3; }\n"
	"kernel void work(global float *data)\n"
	"{\n"
	"	__asm volatile(\"1: s_cbranch_scc1 2f\\n s_nop 3\\n s_branch 1b\\n 2:\");\n"
	"	data[0] = scale(data[1]);\n"
	"}\n";

static int count_categories(void *user, struct kfdprof_att_wave *wave,
			    const struct kfdprof_att_inst *insts, size_t count)
{
	for (size_t i = 0; i < count && !wave->index; i++)
		((unsigned int *)user)[insts[i].category]++;
	return 0;
}

TEST(a_loop_is_walked_once_and_a_call_returns)
{
	for (size_t i = 1; i < ARRAY_SIZE(machines); i++) {
		struct rig *rig = rig_boot(.machine = machines[i]);
		struct capture capture = { .size = SIZE, .cu = live_target(rig) };
		unsigned int seen[KFDPROF_ATT_CATEGORIES] = { 0 };
		struct kfdprof_decoder_opts opts = { sizeof(opts), seen,
						     .insts = count_categories };
		struct kfdprof_att_summary summary;

		rig_load(rig,
			 llvm_build(rig->info->target_name, "-x cl -cl-no-stdinc -O2",
				    loop_and_call),
			 "work");
		trace(rig, &capture, ITEMS);
		summary = decode(rig, &capture, &opts);
		assert_whole_trace(&summary, summary.waves);
		assert_int_equal(seen[KFDPROF_ATT_NEXT], 1);
		assert_int_equal(seen[KFDPROF_ATT_JUMP], 2);
	}
}

TEST(a_second_trace_is_the_same_as_the_first)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct rig *rig = rig_boot(.machine = machines[i]);
		struct capture first = { .size = SIZE, .cu = live_target(rig) }, second = first;

		second.address = (uintptr_t)memset(raw_alloc(rig->queue, SIZE), 0xff, SIZE);
		trace(rig, &first, ITEMS);
		trace(rig, &second, ITEMS);
		assert_int_equal(first.written, second.written);
		assert_memory_equal((void *)first.address, (void *)second.address, first.written);
	}
}

static void assert_only_occupancy(const struct rig *rig, struct capture capture)
{
	struct kfdprof_att_summary summary;

	trace(rig, &capture, ITEMS);
	summary = decode(rig, &capture, NULL);
	assert_int_equal(summary.insts, 0);
	assert_int_not_equal(summary.occupancy, 0);
	assert_int_equal(fakekfd_hw_tally().traced_instructions, 0);
}

TEST(a_harvested_target_yields_no_instructions)
{
	struct rig *rig = rig_boot(.machine = "mi355x");
	unsigned int missing = __builtin_ctz(~fakekfd_active_cus(0, 0, 1, 0));

	assert_true(missing < rig->info->cu_per_sa);
	assert_only_occupancy(rig, (struct capture){ .size = SIZE, .se = 1, .cu = missing });
}

TEST(a_masked_target_yields_no_instructions)
{
	struct rig *rig = rig_boot(.machine = "mi210");
	uint32_t first_of_each_se = 0xff;
	struct kfd_cu_mask_args mask = { rig->queue->id, 32, (uintptr_t)&first_of_each_se };

	assert_return_code(ioctl(rig->queue->kfd, KFD_IOC_SET_CU_MASK, &mask), errno);
	assert_only_occupancy(rig, (struct capture){ .size = SIZE, .cu = live_target(rig) });
}

TEST(the_token_mask_is_obeyed)
{
	struct rig *rig = rig_boot(.machine = "mi210");

	assert_only_occupancy(
		rig,
		(struct capture){ .size = SIZE, .cu = live_target(rig), .token_mask = 0xf906f });
	rig = rig_boot(.machine = "rx9070xt");
	assert_only_occupancy(rig,
			      (struct capture){ .size = SIZE, .cu = TARGET, .token_mask = 0x12f });
}

TEST(a_small_buffer_fills_and_is_not_overrun)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct rig *rig = rig_boot(.machine = machines[i]);
		uint8_t *buffer = memset(raw_alloc(rig->queue, 0x5000), 0xff, 0x5000);
		struct capture capture = { (uintptr_t)buffer, 0x4000, .cu = live_target(rig) };
		struct kfdprof_att_summary summary;

		trace(rig, &capture, BIT(31));
		assert_true(capture.full);
		assert_int_equal(capture.written, capture.size);
		assert_int_equal(buffer[capture.size], 0xff);
		summary = decode(rig, &capture, NULL);
		assert_int_not_equal(summary.stitched, 0);
		assert_int_equal(summary.problems[KFDPROF_ATT_GARBLED].count, 0);
	}
}

TEST(an_unmapped_buffer_is_an_error)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct rig *rig = rig_boot(.machine = machines[i]);
		struct capture capture = { 0x123400000000, SIZE, .cu = TARGET };

		trace(rig, &capture, ITEMS);
		assert_true(capture.error);
		assert_int_equal(capture.written, 0);
	}
}

TEST(level_auto_leaves_an_rdna_trace_empty)
{
	struct rig *rig = rig_boot(.machine = "rx9070xt", .settings = "perf_level=auto");
	struct capture capture = { .size = SIZE, .cu = TARGET };

	trace(rig, &capture, ITEMS);
	assert_int_equal(capture.written, 0);
}

static int note_code_id(void *user, struct kfdprof_att_wave *wave)
{
	*(uint64_t *)user = wave->entry.code_id;
	return 0;
}

TEST(markers_come_back_as_tokens)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct rig *rig = rig_boot(.machine = machines[i]);
		struct capture capture = { .size = SIZE, .cu = live_target(rig) };
		uint64_t base = rig->queue->code_address, id = 0;
		struct kfdprof_decoder_opts opts = { sizeof(opts), &id, .wave = note_code_id };

		start(rig, &capture);
		set(rig->queue, { USERDATA_2, 0x434f5200 }, { USERDATA_2, 524801 },
		    { USERDATA_2, 0x204 }, { USERDATA_2, base }, { USERDATA_2, 0x304 },
		    { USERDATA_2, base >> 32 }, { USERDATA_2, 0x104 },
		    { USERDATA_2, kfdprof_code_info(rig->code)->load_size }, { USERDATA_2, 0x004 },
		    { USERDATA_2, 77 << 2 });
		rig_dispatch(rig, ITEMS, GROUP);
		stop(rig, &capture);
		decode(rig, &capture, &opts);
		assert_int_equal(id, 77);
	}
}

TEST(a_recording_replaces_the_trace)
{
	static const char recording[] = "8 bytes:and forty-four bytes that stand for tokens..";
	const char *path = text_of("%s/a trace.att", scratch_dir());

	write_text_file(path, recording);
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct rig *rig = rig_boot(.machine = machines[i]);
		struct capture capture = { .size = SIZE, .cu = TARGET };

		assert_int_equal(fakekfd_hw_script(text_of("replay reduce %s", path)), 0);
		trace(rig, &capture, ITEMS);
		assert_int_equal(capture.written, 64);
		assert_string_equal((char *)capture.address,
				    recording + (rig->wave_size == 64 ? 8 : 0));
	}
}

TEST(a_second_buffer_halts_the_queue)
{
	rig_boot(.machine = "rx9070xt");
	assert_contains(halt_reason((uint32_t[]){ 0xc0017900, 0x19ec, 0x21 }, 3), "one buffer");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_generation_decodes_whole),
		cmocka_unit_test(a_loop_is_walked_once_and_a_call_returns),
		cmocka_unit_test(a_second_trace_is_the_same_as_the_first),
		cmocka_unit_test(a_harvested_target_yields_no_instructions),
		cmocka_unit_test(a_masked_target_yields_no_instructions),
		cmocka_unit_test(the_token_mask_is_obeyed),
		cmocka_unit_test(a_small_buffer_fills_and_is_not_overrun),
		cmocka_unit_test(an_unmapped_buffer_is_an_error),
		cmocka_unit_test(level_auto_leaves_an_rdna_trace_empty),
		cmocka_unit_test(markers_come_back_as_tokens),
		cmocka_unit_test(a_recording_replaces_the_trace),
		cmocka_unit_test(a_second_buffer_halts_the_queue),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
