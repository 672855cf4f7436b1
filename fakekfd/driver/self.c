// SPDX-License-Identifier: MIT
/* How a process comes by its run: it joins the one that it inherited, or else starts one. */
#include <dlfcn.h>

#include "fakekfd/driver/descriptors.h"
#include "fakekfd/driver/driver.h"

struct fk_self fk_self;
const struct fk_part *const fk_parts[2] = { &fk_gpu_part, &fk_hw_part };

static pthread_once_t once = PTHREAD_ONCE_INIT;
static atomic_bool settled;
static __thread bool settling __attribute__((tls_model("initial-exec")));
static struct kfdprof_error why_not;

static void forked(void)
{
	fk_self.pid = getpid();
	fk_self.process = NULL;
	fk_self.id = 0;
	fk_tell_parts(forked);
}

static void finish(int status, void *context unused_arg)
{
	if (fk_run->creator == getpid() && fk_finish_run() && !status) {
		fflush(NULL);
		_exit(EXIT_FAILURE);
	}
}

static void start(void)
{
	/* A shell has a setenv() of its own, which does not work before main(). */
	__typeof__(setenv) *set_variable = dlsym(RTLD_NEXT, "setenv") ?: setenv;
	struct fk_run_opts opts;

	if (fk_read_environment(&opts, &why_not) || fk_start_run(&opts, &why_not))
		fk_fatal("%s", why_not.message);
	fk_run->environment = fk_hash_environment();
	set_variable(FK_RUN_VARIABLE, fk_run_folder, true);
}

static void settle(void)
{
	const char *inherited = getenv(FK_RUN_VARIABLE);
	int saved = errno;

	settling = true;
	fk_self.pid = getpid();
	if (!inherited || !*inherited) {
		start();
	} else if (!fk_join_run(inherited, &why_not) && fk_hash_environment() &&
		   fk_hash_environment() != fk_run->environment) {
		fk_leave_run();
		start();
	}
	if (fk_run) {
		fk_self.boots = fk_run->boots;
		fk_find_inherited_descriptors();
		pthread_atfork(NULL, NULL, forked);
		if (!fk_run->launched)
			on_exit(finish, NULL);
	}
	settling = false;
	settled = true;
	errno = saved;
}

struct fk_run *fk_find_run(void)
{
	if (unlikely(!settled)) {
		if (settling)
			return NULL;
		pthread_once(&once, settle);
	}
	return fk_run;
}

struct fk_run *fk_require_run(void)
{
	struct fk_run *run = fk_find_run();

	if (!run && !settling)
		fk_fatal("%s", why_not.message);
	return run;
}

const struct fk_machine *fk_machine(void)
{
	return &(fk_run ?: fk_require_run())->machine;
}
