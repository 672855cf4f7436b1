// SPDX-License-Identifier: MIT
/*
 * Unmodified ROCm programs on the fake. REPEATS=200 in the environment runs each program on each
 * machine that many times, and as often again on one CPU.
 */
#include <sched.h>

#include "tests/support/machine.h"
#include "tests/support/rocm.h"

static const struct machine {
	const char *name, *target;
	unsigned int gpus, cards, cus;
} machines[] = {
	{ "mi210", "gfx90a", 1, 1, 104 },      { "mi300a", "gfx942", 1, 1, 228 },
	{ "mi300x", "gfx942", 1, 1, 304 },     { "mi300x-cpx", "gfx942", 64, 8, 38 },
	{ "mi308x-cpx", "gfx942", 32, 8, 20 }, { "mi355x", "gfx950", 1, 1, 256 },
	{ "rx7900xtx", "gfx1100", 1, 1, 96 },  { "rx7900xt", "gfx1100", 1, 1, 84 },
	{ "rx9070xt", "gfx1201", 1, 1, 64 },
};

static const struct machine *next_known(const struct machine *machine)
{
	while (machine < machines + ARRAY_SIZE(machines) && !rocr_knows(machine->name))
		machine++;
	return machine < machines + ARRAY_SIZE(machines) ? machine : NULL;
}

/* Gives the output of a command that must succeed, without a word from the fake. */
static const char *output_on(const char *machine, const char *command)
{
	struct outcome outcome =
		run_shell("timeout -k 5 250 fakekfd --machine %s -- %s", machine, command);

	assert_exit(outcome, 0);
	if (strstr(outcome.err, "fakekfd:"))
		fail_msg("%s on %s: %s", command, machine, outcome.err);
	return outcome.out;
}

static const char *on_one_cpu(const char *command)
{
	return text_of("taskset -c %d %s", sched_getcpu(), command);
}

static const char *repeated_on(const char *machine, const char *command)
{
	for (long i = strtol(getenv("REPEATS") ?: "0", NULL, 10); i > 0; i--) {
		output_on(machine, command);
		output_on(machine, on_one_cpu(command));
	}
	return output_on(machine, command);
}

TEST(rocminfo_describes_every_gpu)
{
	for (const struct machine *machine = machines; machine; machine = next_known(machine + 1)) {
		const char *report =
			repeated_on(machine->name, on_rocm(required_env("TEST_ROCMINFO")));

		assert_int_equal(occurrences(report, text_of("amdhsa--%s", machine->target)),
				 machine->gpus);
		assert_true(occurrences(report, text_of("Compute Unit:            %u ",
							machine->cus)) >= machine->gpus);
	}
}

TEST(rocm_smi_lists_every_card)
{
	for (const struct machine *machine = machines; machine; machine = next_known(machine + 1))
		assert_true(occurrences(repeated_on(machine->name, "rocm-smi --showbus"),
					"PCI Bus: 000") >= machine->cards);
}

static void assert_app_runs(const char *app, const struct machine *machine, unsigned int gpus)
{
	assert_string_equal(repeated_on(machine->name, text_of("%s --gpus %u --copies", app, gpus)),
			    text_of("%u dispatches on %u GPU%s, copies checked\n", 4 * gpus, gpus,
				    gpus > 1 ? "s" : ""));
}

TEST(an_hsa_program_runs_on_every_gpu)
{
	for (const struct machine *machine = machines; machine; machine = next_known(machine + 1))
		assert_app_runs(hsa_app(), machine, machine->gpus);
	need_rocr(ROCR_OF_ROCM_6_3);
}

/* HIP compiles its own kernels for each GPU that is used, which takes a while. */
TEST(a_hip_program_runs_on_every_machine)
{
	need_hip();
	for (const struct machine *machine = machines; machine; machine = next_known(machine + 1))
		assert_app_runs(hip_app(), machine, MIN(machine->gpus, 2));
}

TEST(the_systems_rocr_runs_too)
{
	assert_app_runs(system_hsa_app(), &machines[0], 1);
}

TEST(every_driver_runs_rocr)
{
	static const char *const drivers[] = { "mainline-6.12", "mainline-7.2", "mainline-7.3",
					       "mainline-next", "dkms-1.18",	"dkms-1.23" };

	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		output_on(text_of("mi210 --driver %s", drivers[i]),
			  text_of("%s --copies", hsa_app()));
}

TEST(threads_forks_and_early_exits_are_harmless)
{
	assert_contains(output_on("mi210 --gpus 2",
				  on_one_cpu(text_of("%s -g 2 -t 3 -n 1500 --fork", hsa_app()))),
			"9000 dispatches");
	output_on("mi210", text_of("env FAKEKFD_DURATIONS='*=100s' %s --abandon", hsa_app()));
}

TEST(durations_come_from_the_environment)
{
	struct outcome outcome;

	assert_contains(output_on("mi210", text_of("env FAKEKFD_DURATIONS='*=1us;reduce=3ms' %s -T",
						   hsa_app())),
			"last dispatch: 3000 us");
	outcome = run_shell("FAKEKFD_DURATIONS=saxpy=3 fakekfd -- true");
	assert_exit(outcome, 2);
	assert_contains(outcome.err, "\"saxpy=3\" is not PATTERN=TIME");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rocminfo_describes_every_gpu),
		cmocka_unit_test(rocm_smi_lists_every_card),
		cmocka_unit_test(an_hsa_program_runs_on_every_gpu),
		cmocka_unit_test(a_hip_program_runs_on_every_machine),
		cmocka_unit_test(the_systems_rocr_runs_too),
		cmocka_unit_test(every_driver_runs_rocr),
		cmocka_unit_test(threads_forks_and_early_exits_are_harmless),
		cmocka_unit_test(durations_come_from_the_environment),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
