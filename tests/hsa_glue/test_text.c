// SPDX-License-Identifier: MIT
#include "tests/support/test.h"

#include <kfdprof/hsa_dispatch.h>
#include <kfdprof/hsa_text.h>

static void assert_reads(const uint32_t packet[16], const char *expected)
{
	char text[KFDPROF_HSA_PACKET_TEXT_SIZE];

	assert_string_equal(kfdprof_hsa_packet_text(packet, text), expected);
}

TEST(a_kernel_dispatch_shows_every_field)
{
	assert_reads((uint32_t[16]){ 0x00031302, 0x00020040, 1, 1024, 6, 3, 16, 512, 0x1000, 0x7f,
				     0x2000, 0x7f, 0, 0, 0x3000, 0x7f },
		     "kernel_dispatch barrier acquire=agent release=system grid=1024x6x3 "
		     "workgroup=64x2x1 lds=512 scratch=16 kernel=0x7f00001000 kernarg=0x7f00002000 "
		     "signal=0x7f00003000");
}

TEST(an_extended_dispatch_multiplies_out_its_grid_past_32_bits)
{
	assert_reads((uint32_t[16]){ 0x03030000, 0x00020400, 1, 0x80000000, 0x00070005, 0x00010304,
				     16, 512, 0x1000, 0, 0x2000, 0, 0x4000, 0, 0x3000, 0 },
		     "extended_dispatch acquire=none release=none grid=8796093022208x30x7 "
		     "workgroup=1024x2x1 cluster=4x3x1 depends=0x4000 lds=512 scratch=16 "
		     "kernel=0x1000 kernarg=0x2000 signal=0x3000");
}

TEST(barriers_list_what_they_wait_for)
{
	assert_reads(
		(uint32_t[16]){ 0x1103, 0, 0x7f00, 0, 0, 0, 0x7f40 },
		"barrier_and barrier acquire=none release=system depends=0x7f00,0x7f40 signal=0");
	assert_reads((uint32_t[16]){ 5 }, "barrier_or acquire=none release=none signal=0");
	assert_reads(
		(uint32_t[16]){ 0x00020000, 0, 0x7f00, 0, -2, -1, 0xff, 0, 2 },
		"barrier_value acquire=none release=none depends=0x7f00 mask=0xff condition=lt "
		"value=-2 signal=0");
}

TEST(the_library_s_own_packet_reads_back)
{
	const struct kfdprof_stream stream = { .gpu_address = 0x7f1234567000, .dwords = 321 };
	uint32_t packet[16];

	kfdprof_stream_to_aql(&stream, 0x40, packet);
	assert_reads(packet, "pm4 barrier acquire=system release=system address=0x7f1234567000 "
			     "dwords=321 signal=0x40");
}

TEST(any_bytes_fit_uncut)
{
	char text[KFDPROF_HSA_PACKET_TEXT_SIZE];
	uint64_t seed = 1;

	for (int round = 0; round < 5000; round++) {
		uint8_t bytes[65], *packet = bytes + 1; /* misaligned */

		for (size_t i = 0; i < 64; i++)
			packet[i] = random_next(&seed) | 0x80;
		packet[0] = random_below(&seed, 8);
		packet[2] = random_below(&seed, 7) - 2;
		assert_in_range(strlen(kfdprof_hsa_packet_text(packet, text)), 30,
				sizeof(text) - 2);
	}
	assert_contains(kfdprof_hsa_packet_text((uint32_t[16]){ 0x99, 0xabc }, text),
			"unknown acquire=none release=none dwords=00000099,00000abc,");
}

TEST(enums_have_names_or_none)
{
	assert_string_equal(kfdprof_hsa_status_name(0x1008), "HSA_STATUS_ERROR_OUT_OF_RESOURCES");
	assert_string_equal(kfdprof_hsa_status_name(43), "HSA_STATUS_ERROR_MEMORY_FAULT");
	assert_string_equal(kfdprof_hsa_dispatch_flag_name(KFDPROF_HSA_DISPATCH_ABANDONED),
			    "abandoned");
	assert_null(kfdprof_hsa_status_name(0x7777));
	assert_null(kfdprof_hsa_packet_type_name(6));
	assert_null(kfdprof_hsa_fence_scope_name(3));
	assert_null(kfdprof_hsa_condition_name(UINT32_MAX));
	assert_null(kfdprof_hsa_dispatch_flag_name(3));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_kernel_dispatch_shows_every_field),
		cmocka_unit_test(an_extended_dispatch_multiplies_out_its_grid_past_32_bits),
		cmocka_unit_test(barriers_list_what_they_wait_for),
		cmocka_unit_test(the_library_s_own_packet_reads_back),
		cmocka_unit_test(any_bytes_fit_uncut),
		cmocka_unit_test(enums_have_names_or_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
