// SPDX-License-Identifier: MIT
#include <kfdprof/stream.h>

#include "libkfdprof/pm4/emit.h"
#include "tests/support/pm4_effects.h"

#define ADDRESS UINT64_C(0x7e1210000000)

static struct kfdprof_stream emit_sample(struct kp_pm4 *pm4)
{
	size_t section = kp_pm4_begin_xcc(pm4, 2, 8);

	kp_pm4_select(pm4, kp_grbm_index(3, KP_ALL, 5));
	kp_pm4_read_register(pm4, 0xd1c0, 0x7e1220000008, 0);
	kp_pm4_end_xcc(pm4, section);
	kp_pm4_set_sh(pm4, 0x2e0b, 1);
	kp_pm4_copy_to_register(pm4, 0xd9f4, 7);
	kp_pm4_wait_register(pm4, 0xd9f4, 0x3fc, KP_WAIT_EQUAL, 0, 4);
	kp_pm4_wait_idle(pm4);
	kp_pm4_flush(pm4, 0x7e12200000f8, 16);
	return kp_pm4_end_stream(pm4);
}

static const char sample_text[] =
	"c0002300 04000009 # PRED_EXEC xcc_mask=0x4 dwords=9\n"
	"c0017900 00000200 20030005 # SET_UCONFIG_REG GRBM_GFX_INDEX se=3 sa=* inst=5\n"
	"c0044000 02002500 0000d1c0 00000000 20000008 00007e12 "
	"# COPY_DATA reg 0xd1c0 -> mem 0x7e1220000008\n"
	"c0017600 0000020b 00000001 # SET_SH_REG reg 0x2e0b\n"
	"c0044000 00000005 00000007 00000000 0000d9f4 00000000 # COPY_DATA 0x7 -> reg 0xd9f4\n"
	"c0053c00 00000003 0000d9f4 00000000 00000000 000003fc 00000004 "
	"# WAIT_REG_MEM (reg 0xd9f4 & 0x3fc) == 0x0\n"
	"c0004600 00000407 # EVENT_WRITE CS_PARTIAL_FLUSH\n"
	"c0055800 28c40000 00000002 00000000 12200000 0000007e 00000010 "
	"# ACQUIRE_MEM 0x7e1220000000 bytes=0x200\n";

TEST(packets_have_their_literal_dwords_and_text)
{
	uint32_t words[64], offset = 0;
	struct kfdprof_buffer buffer = { words, ADDRESS, sizeof(words) };
	struct kp_pm4 pm4 = kp_pm4_begin(kp_pm4_dialect_of(KP_GFX942), &buffer);
	struct kfdprof_stream stream = emit_sample(&pm4);
	char line[KFDPROF_PACKET_TEXT_SIZE];
	const char *text = "";

	while (kfdprof_stream_format(&stream, &offset, line) > 0)
		text = text_of("%s%s\n", text, line);
	assert_string_equal(text, sample_text);
	assert_int_equal(kp_pm4_end_stream(&pm4).gpu_address, ADDRESS + 256);
}

TEST(a_small_buffer_is_measured_but_not_overrun)
{
	for (size_t room = 0; room < 36; room++) {
		uint32_t words[64] = {};
		struct kfdprof_buffer buffer = { words, ADDRESS, room * sizeof(uint32_t) };
		struct kp_pm4 pm4 = kp_pm4_begin(kp_pm4_dialect_of(KP_GFX942), &buffer);
		struct kfdprof_stream stream = emit_sample(&pm4);

		assert_int_equal(stream.dwords, 36);
		assert_null(stream.host);
		for (size_t i = room; i < ARRAY_SIZE(words); i++)
			assert_int_equal(words[i], 0);
	}
}

TEST(any_dwords_can_be_formatted)
{
	static const uint8_t opcodes[] = { 0x10, 0x23, 0x3c, 0x40, 0x46, 0x58, 0x76, 0x79 };
	char line[KFDPROF_PACKET_TEXT_SIZE];
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		uint32_t words[24], dwords = 2 + random_below(&seed, 26), offset = 0;
		struct kfdprof_stream stream = { words, ADDRESS, ARRAY_SIZE(words) };

		for (size_t i = 0; i < ARRAY_SIZE(words); i++)
			words[i] = random_next(&seed);
		words[0] = KP_PM4_HEADER(opcodes[round % ARRAY_SIZE(opcodes)], dwords);
		assert_int_equal(kfdprof_stream_format(&stream, &offset, line),
				 dwords <= stream.dwords ? 1 : -EINVAL);
		assert_int_equal(offset, dwords <= stream.dwords ? dwords : 0);
	}
}

TEST(the_aql_packet_has_its_literal_dwords)
{
	const struct kfdprof_stream stream = { .gpu_address = ADDRESS + 0xe00, .dwords = 49 };
	const uint32_t expected[16] = { 0x00011500, 0xc0023f00, 0x10000e00,	   0x00007e12,
					0x10800031, 10,		[14] = 0x89abcdef, 0x01234567 };
	uint32_t packet[16];

	kfdprof_stream_to_aql(&stream, 0x0123456789abcdef, packet);
	assert_memory_equal(packet, expected, sizeof(expected));
}

#define INDEX(value) "c0017900 00000200 " value " "
#define SELECT(value) "c0017900 000019c0 " value " "
#define START "c0017900 00001808 00000001 "
#define READ(address) "c0044000 02002500 0000d1c0 00000000 " address " 00000000 "
#define WAIT "c0004600 00000407 "

static const char *difference(const char *ours, const char *theirs)
{
	struct kfdprof_stream a = pm4_parse(ours), b = pm4_parse(theirs);

	return pm4_difference(&a, &b);
}

/* The comparison with AMD's streams is only as good as this. */
TEST(the_comparer_sees_what_matters)
{
	assert_null(difference(SELECT("00000004"),
			       INDEX("e0000000") SELECT("00000003") SELECT("00000004")));
	assert_null(
		difference(READ("00000000") READ("00000008"), READ("00000008") READ("00000000")));

	assert_non_null(difference(SELECT("00000004"), SELECT("00000003")));
	assert_non_null(difference(SELECT("00000004") START, START SELECT("00000004")));
	assert_non_null(difference(START WAIT, WAIT START));
	assert_non_null(difference(WAIT, WAIT WAIT));
	assert_non_null(difference(READ("00000000"), READ("00000008")));
	assert_non_null(difference(INDEX("60010000"), ""));
	assert_non_null(
		difference(INDEX("60010000") READ("00000000") INDEX("e0000000"), READ("00000000")));
	assert_non_null(difference("c0002300 01000006 " READ("00000000"),
				   "c0002300 02000006 " READ("00000000")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(packets_have_their_literal_dwords_and_text),
		cmocka_unit_test(a_small_buffer_is_measured_but_not_overrun),
		cmocka_unit_test(any_dwords_can_be_formatted),
		cmocka_unit_test(the_aql_packet_has_its_literal_dwords),
		cmocka_unit_test(the_comparer_sees_what_matters),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
