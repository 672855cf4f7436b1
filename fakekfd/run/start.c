// SPDX-License-Identifier: MIT
/* The beginning and the end of a run, for the launcher and for a bare LD_PRELOAD alike. */
#include "fakekfd/driver/driver.h"

enum variable {
	MACHINE,
	DRIVER,
	GPUS,
	PTL,
	UNPRIVILEGED,
	SET,
	FAULT,
	LOG,
	VARIABLE_COUNT
};

static const char *const variables[VARIABLE_COUNT] = {
	"FAKEKFD_MACHINE",	"FAKEKFD_DRIVER", "FAKEKFD_GPUS",  "FAKEKFD_PTL",
	"FAKEKFD_UNPRIVILEGED", "FAKEKFD_SET",	  "FAKEKFD_FAULT", "FAKEKFD_LOG",
};

static const char *value_of(enum variable variable)
{
	const char *value = getenv(variables[variable]);

	return value && *value ? value : NULL;
}

static int read_flag(enum variable variable, bool *flag, struct kfdprof_error *error)
{
	return fk_parse_flag(variables[variable], value_of(variable) ?: "no", flag, error);
}

int fk_read_environment(struct fk_run_opts *opts, struct kfdprof_error *error)
{
	*opts = (struct fk_run_opts){
		.machine = { .machine = value_of(MACHINE),
			     .driver = value_of(DRIVER),
			     .settings = value_of(SET) },
		.faults = value_of(FAULT),
		.log = value_of(LOG),
	};
	if (value_of(GPUS) &&
	    fk_parse_cards(variables[GPUS], value_of(GPUS), &opts->machine.gpus, error))
		return -EINVAL;
	return read_flag(PTL, &opts->machine.ptl, error)
		       ?: read_flag(UNPRIVILEGED, &opts->machine.unprivileged, error);
}

void fk_clear_environment(void)
{
	for (int i = 0; i < VARIABLE_COUNT; i++)
		unsetenv(variables[i]);
}

uint64_t fk_hash_environment(void)
{
	uint64_t hash = 0;

	for (int i = 0; i < VARIABLE_COUNT; i++) {
		const char *value = value_of(i);

		if (value)
			hash = fk_hash(hash + i, value, strlen(value));
	}
	return hash;
}

static int arm_faults(const char *specs, struct kfdprof_error *error)
{
	auto_free char *copy = strdup(specs ?: "");
	char *rest = copy, *spec;
	int err = copy ? 0 : no_memory(error);

	while (!err && (spec = strsep(&rest, " \t\r\n,;")))
		if (*spec)
			err = fk_arm_fault(spec, error);
	return err;
}

int fk_start_run(const struct fk_run_opts *opts, struct kfdprof_error *error)
{
	int err = fk_create_run(error);

	if (err)
		return err;
	err = fk_load_machine(&fk_run->first_machine, &opts->machine, error)
		      ?: fk_boot(&fk_run->first_machine, error)
				 ?: arm_faults(opts->faults, error) ?: fk_open_log(opts->log, error);
	if (err) {
		fk_remove_folder(fk_run_folder);
		fk_leave_run();
	}
	return err;
}

bool fk_finish_run(void)
{
	/* The last processes' exits may hold a deadlock, and their writes to sysfs an error. */
	fk_reap();
	fk_withdraw_faults(true);
	fk_remove_folder(fk_run_folder);
	return fk_run->failures;
}
