// SPDX-License-Identifier: MIT
#include <json.h>

#include <kfdprof/sampler.h>

#include "tests/support/machine.h"
#include "tests/support/rocm.h"

#define HOST_TRAP_HEADER \
	"\"Sample_Timestamp\",\"Exec_Mask\",\"Dispatch_Id\",\"Instruction\",\"Instruction_Comment\",\"Correlation_Id\""

static const char *folder;

/* Every kernel takes 2 ms and fills 100 CUs. @prefix comes before the command. */
static struct outcome sample(const char *prefix, const char *options, const char *app)
{
	folder = scratch_dir();
	return run_shell(
		"cd %s && export FAKEKFD_DURATIONS='*=2ms' FAKEKFD_HW=lossless && %s kfdprof sample %s -- %s -w 100",
		folder, prefix, options, app);
}

#define on_machine(name) "fakekfd --machine " name " --"
#define app_with(arguments) text_of("%s %s", hsa_app(), arguments)
#define in_folder(command) run_shell("cd %s && %s", folder, command).out

TEST(a_weighted_kernel_is_recovered)
{
	struct outcome got;

	need_rocr(ROCR_OF_ROCM_6_3);
	got = sample("FAKEKFD_HW='lossless; weight * 0 1' FAKEKFD_DURATIONS='*=1ms;_Z*=3ms'",
		     "--interval 100", app_with("-n 2 -k saxpy,_Z5scalePfPKffj"));
	assert_exit(got, 0);
	assert_null(strstr(got.err, "kfdprof"));
	assert_contains(got.out, "4000 host-trap samples, every 100 microseconds; 0 lost\n");
	assert_contains(got.out,
			"75.0%     3000  scale(float*, float const*, float, unsigned int)\n"
			"25.0%     1000  saxpy\n");
	assert_contains(got.out, "75.0%     3000  scale+0x0  s_load_dword");
	assert_contains(got.out, "kernels.cl:");
	assert_string_equal(in_folder("ls -A | tr -d 0-9"), "_pc_sampling_host_trap.csv\n");
	assert_string_equal(in_folder("head -n 1 *.csv"), HOST_TRAP_HEADER "\n");
	assert_string_equal(
		in_folder(
			"grep -E '^[0-9]+,[0-9]+,([12]),\"s_load_dword[^\"]*\",\"/.*kernels.cl:[0-9]+\",\\1$' *.csv | cut -d, -f3 | uniq -c | xargs"),
		"1000 1 3000 2\n");
}

static json_object *first_json_row(void)
{
	json_object *row = json_tokener_parse(in_folder("head -n 1 *.jsonl"));

	assert_non_null(row);
	return row;
}

#define json_text(row, key) json_object_get_string(json_object_object_get(row, key))

TEST(stochastic_shows_stalls_or_says_why_not)
{
	struct outcome got;
	json_object *row;

	need_rocr(ROCR_OF_ROCM_6_3);
	got = sample("FAKEKFD_HW='lossless; invalid 10; stall * waitcnt 1' " on_machine("mi300a"),
		     "--method Stochastic --json", hsa_app());
	if (rocr_version() < ROCR_OF_ROCM_7_0) {
		assert_exit(got, 1);
		assert_contains(got.err, "this ROCr would deliver no stochastic samples");
		assert_contains(got.out, "4 dispatches");
		return;
	}
	assert_exit(got, 0);
	assert_contains(got.out, "stochastic samples, every 1048576 cycles; 0 lost, ");
	assert_contains(got.out, " invalid\n");
	assert_contains(got.out, "waitcnt 100%");
	assert_string_equal(
		in_folder("head -n 1 *_pc_sampling_stochastic.csv"), HOST_TRAP_HEADER
		",\"Wave_Issued_Instruction\",\"Instruction_Type\",\"Stall_Reason\",\"Wave_Count\"\n");
	assert_contains(
		in_folder("tail -n 1 *.csv"),
		",0,\"ROCPROFILER_PC_SAMPLING_INSTRUCTION_TYPE_NO_INST\",\"ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_WAITCNT\",");
	row = first_json_row();
	assert_string_equal(json_text(row, "stall_reason"), "waitcnt");
	json_object_put(row);
}

TEST(hip_threads_gpus_and_a_kernel_filter)
{
	struct outcome got;
	json_object *row;

	need_hip();
	/* HIP gives threads a signal stack, which ASan takes for its own. */
	got = sample("fakekfd --gpus 2 --", "--kernel '^scale' --json -o 'a b/c' --top 1",
		     text_of("%s -g 2 -t 2 -n 2 -k saxpy,_Z5scalePfPKffj", hip_app()));
	assert_exit(got, 0);
	assert_contains(got.out, "left out by --kernel");
	assert_null(strstr(got.out, "saxpy"));
	folder = text_of("'%s/a b/c'", folder);
	assert_string_equal(in_folder("grep -o '\"node\":[0-9]*' *.jsonl | sort -u | wc -l"),
			    "2\n");
	assert_string_equal(in_folder("sed 1d *.csv | wc -l"), in_folder("cat *.jsonl | wc -l"));
	row = first_json_row();
	assert_string_equal(json_text(row, "kernel"),
			    "scale(float*, float const*, float, unsigned int)");
	assert_string_equal(json_text(row, "exec_mask"), "0xffffffffffffffff");
	json_object_put(row);
}

TEST(processes_are_added_up_and_the_status_is_passed_on)
{
	struct outcome got;

	need_rocr(ROCR_OF_ROCM_6_3);
	got = sample("KFDPROF_DISASSEMBLER=none", "",
		     text_of("sh -c '$0 $*; $0 --fork $*; exit 7' %s -n 1", hsa_app()));
	assert_exit(got, 7);
	assert_contains(got.out, "100.0%      400  saxpy\n");
	assert_contains(got.out, "immediate 0xbf8c");
	assert_contains(got.out, "the files of 1 more process\n");
	assert_contains(got.err, "no installed LLVM or comgr knows gfx942");
	assert_string_equal(in_folder("ls -A | wc -l"), "2\n");
}

TEST(a_program_may_exit_with_kernels_running)
{
	need_rocr(ROCR_OF_ROCM_6_3);
	assert_exit(sample("FAKEKFD_DURATIONS='*=10s'", "", app_with("--abandon")), 0);
	assert_int_equal(fake_state(0).host_trap.handles, 0);
}

TEST(another_processs_interval_is_shared_or_named)
{
	const struct kfdprof_sampler_opts opts = { sizeof(opts), .interval = 500 };
	struct kfdprof_sampler *sampler;
	struct kfdprof_error error;
	struct outcome shared, refused;
	struct kfdprof *handle;

	need_rocr(ROCR_OF_ROCM_6_3);
	assert_ok(kfdprof_open(NULL, &handle, &error), error);
	assert_ok(kfdprof_sampler_create(kfdprof_gpu_at(handle, 0), &opts, &sampler, &error),
		  error);
	shared = sample("", "", app_with("-n 1"));
	refused = sample("", "--interval 700", hsa_app());
	kfdprof_sampler_destroy(sampler);
	kfdprof_close(handle);
	assert_contains(shared.out, "400 host-trap samples, every 500 microseconds");
	assert_exit(refused, 1);
	assert_contains(refused.err, "already sampled every 500 microseconds");
}

TEST(losses_and_empty_results_are_explained)
{
	struct outcome got;

	need_rocr(ROCR_OF_ROCM_6_3);
	got = sample("FAKEKFD_HW=", "--buffer-size 4K --interval 50", app_with("-n 1"));
	assert_exit(got, 0);
	assert_contains(got.err, "has been seen to kill queues");
	assert_contains(got.err, "lost");
	assert_null(strstr(got.out, "; 0 lost"));
	assert_contains(sample("", "--kernel nothing", app_with("-n 1")).err,
			"no sampled kernel matches");
	assert_contains(sample("", "", app_with("-n 0")).err, "ran no kernel");
	assert_string_equal(in_folder("ls -A"), "");
}

TEST(a_short_program_is_told_what_was_missed)
{
	struct outcome got;

	need_rocr(ROCR_OF_ROCM_6_3);
	got = sample("FAKEKFD_DURATIONS='*=1us'", "", hsa_app());
	assert_exit(got, 0);
	assert_contains(got.out, "100.0%      100  saxpy\nand 3 that ran but got no sample");
	assert_contains(got.out, "  (none)\n");
}

TEST(runtimes_that_would_deliver_nothing)
{
	struct outcome got = sample(on_machine("mi210"), "", system_hsa_app());

	assert_exit(got, 1);
	assert_contains(got.err, "this ROCr has no PC sampling");
	need_rocr(ROCR_OF_ROCM_6_3);
	got = sample("HSA_DISABLE_PC_SAMPLING=1", "", hsa_app());
	assert_exit(got, 1);
	assert_contains(got.err, "HSA_DISABLE_PC_SAMPLING");
}

TEST(what_cannot_work_is_refused_before_the_program_runs)
{
	static const struct {
		const char *prefix, *options;
		int status;
		const char *message;
	} cases[] = {
		{ "", "--method guess", 2, "host-trap or stochastic" },
		{ "", "--interval 0", 2, "--interval" },
		{ "", "--method stochastic --interval 1000", 2, "a power of two" },
		{ "", "--buffer-size 1G", 2, "--buffer-size" },
		{ "fakekfd --driver mainline-7.2 --", "", 1, "has no PC sampling" },
		{ on_machine("rx7900xtx"), "", 1, "gfx1100" },
		{ on_machine("mi210"), "--method stochastic", 1, "stochastic" },
		{ "fakekfd --set sos_firmware=1 --", "", 1, "--force" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct outcome got = sample(cases[i].prefix, cases[i].options, "echo");

		assert_exit(got, cases[i].status);
		assert_contains(got.err, cases[i].message);
		assert_string_equal(got.out, "");
	}
	assert_exit(run_shell("kfdprof sample"), 2);
}

TEST(the_examples_work)
{
	struct outcome got =
		run_shell("%s %s", build_path("examples/list_code"), kernels_path("gfx1250"));

	assert_exit(got, 0);
	assert_contains(got.out, "scale(float*, float const*, float, unsigned int):\n");
	assert_contains(got.out, "immediate  s_wait_loadcnt 0x0");
	need_rocr(ROCR_OF_ROCM_6_3);
	got = run_shell("FAKEKFD_DURATIONS='*=2ms' FAKEKFD_HW=lossless HSA_TOOLS_LIB=%s %s",
			build_path("examples/hsa_samples.so"), hsa_app());
	assert_exit(got, 0);
	assert_contains(got.err, "chiplet 7: 304 samples\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_weighted_kernel_is_recovered),
		cmocka_unit_test(stochastic_shows_stalls_or_says_why_not),
		cmocka_unit_test(hip_threads_gpus_and_a_kernel_filter),
		cmocka_unit_test(processes_are_added_up_and_the_status_is_passed_on),
		cmocka_unit_test(a_program_may_exit_with_kernels_running),
		cmocka_unit_test(another_processs_interval_is_shared_or_named),
		cmocka_unit_test(losses_and_empty_results_are_explained),
		cmocka_unit_test(a_short_program_is_told_what_was_missed),
		cmocka_unit_test(runtimes_that_would_deliver_nothing),
		cmocka_unit_test(what_cannot_work_is_refused_before_the_program_runs),
		cmocka_unit_test(the_examples_work),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
