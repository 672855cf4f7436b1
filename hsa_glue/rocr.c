// SPDX-License-Identifier: MIT
#include "hsa_glue/rocr.h"

#include <dlfcn.h>
#include <hsa/amd_hsa_signal.h>
#include <link.h>

#include <kfdprof/hsa_text.h>

#define ROCR_STEM "libhsa-runtime64"
#define ROCR_SONAME ROCR_STEM ".so.1"

/* Unloading would lose the render nodes that the kernel has tied this process's GPU memory to. */
#define OPEN_FLAGS (RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE)

#define FIRST_PAUSE_NS 20000
#define LAST_PAUSE_NS NS_PER_MS

struct kh_rocr rocr;

/* Goes by the file's name, because Python wheels bundle ROCr under sonames of their own. */
static int match_rocr(struct dl_phdr_info *object, size_t size unused_arg, void *path)
{
	if (strncmp(basename(object->dlpi_name), ROCR_STEM, strlen(ROCR_STEM)) != 0)
		return 0;
	*(const char **)path = object->dlpi_name;
	return 1;
}

static void *open_loaded(const void *inside)
{
	const char *path = ROCR_SONAME;
	Dl_info info;
	void *library;

	if (inside && dladdr(inside, &info)) {
		library = dlopen(info.dli_fname, OPEN_FLAGS | RTLD_NOLOAD);
		if (library && dlsym(library, "hsa_init"))
			return library;
	}
	dl_iterate_phdr(match_rocr, &path);
	return dlopen(path, OPEN_FLAGS | RTLD_NOLOAD);
}

static void *open_installed(void)
{
	const char *roots[] = { secure_getenv("ROCM_PATH"), "/opt/rocm" };

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		char path[PATH_MAX];
		void *library;

		if (!roots[i] || !*roots[i])
			continue;
		snprintf(path, sizeof(path), "%s/lib/" ROCR_SONAME, roots[i]);
		library = dlopen(path, OPEN_FLAGS);
		if (library)
			return library;
	}
	return dlopen(ROCR_SONAME, OPEN_FLAGS);
}

int kh_rocr_find(const void *inside, bool may_load, struct kfdprof_error *error)
{
#define DESCRIBE_CALL(name) { #name, (void **)&rocr.name },
	static const struct {
		const char *name;
		void **slot;
	} calls[] = { KH_ROCR_CALLS(DESCRIBE_CALL) };
	void *library;

	if (rocr.library)
		return 0;
	library = open_loaded(inside);
	if (!library && !may_load)
		return failure(error, -ELIBACC,
			       "this process has not loaded ROCr (" ROCR_SONAME ")");
	if (!library)
		library = open_installed();
	if (!library)
		return failure(error, -ELIBACC, "cannot load ROCr; set ROCM_PATH: %s", dlerror());

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		*calls[i].slot = dlsym(library, calls[i].name);
		if (!*calls[i].slot)
			return failure(error, -ELIBBAD,
				       "this ROCr lacks %s; 5.2 or later is needed", calls[i].name);
	}
	rocr.hsa_amd_queue_get_info = dlsym(library, "hsa_amd_queue_get_info");
	rocr.library = library;
	return 0;
}

int kh_rocr_query(struct kfdprof_error *error)
{
	int err = rocr_call(error, hsa_system_get_info, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY,
			    &rocr.ticks_per_second);

	if (err)
		return err;
	return rocr_call(error, hsa_system_get_major_extension_table, HSA_EXTENSION_AMD_LOADER, 1,
			 sizeof(rocr.loader), &rocr.loader);
}

bool kh_rocr_running(void)
{
	uint16_t version;

	return !rocr.hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &version);
}

bool kh_rocr_owns(const void *address)
{
	Dl_info theirs, ours;

	return dladdr(address, &theirs) && dladdr(rocr.hsa_init, &ours) &&
	       theirs.dli_fbase == ours.dli_fbase;
}

void *kh_rocr_symbol(const struct kfdprof_hsa *hsa unused_arg, const char *name)
{
	return dlsym(rocr.library, name);
}

int kh_rocr_failure(struct kfdprof_error *error, const char *call, int status)
{
	const char *name = kfdprof_hsa_status_name(status);

	return failure(error, status == HSA_STATUS_ERROR_OUT_OF_RESOURCES ? -ENOMEM : -EIO,
		       "ROCr's %s failed: %s (%#x)", call, name ? name : "unknown status", status);
}

uint64_t kh_ticks_to_ns(uint64_t ticks)
{
	return (unsigned __int128)ticks * NS_PER_S / rocr.ticks_per_second;
}

static bool poll_signal(hsa_signal_t signal, hsa_signal_value_t value, uint32_t timeout_ms)
{
	uint64_t deadline = monotonic_ns() + timeout_ms * NS_PER_MS;

	for (uint64_t pause = FIRST_PAUSE_NS; rocr.hsa_signal_load_scacquire(signal) > value;
	     pause = MIN(2 * pause, LAST_PAUSE_NS)) {
		if (monotonic_ns() >= deadline)
			return false;
		nanosleep(&(struct timespec){ .tv_nsec = (long)pause }, NULL);
	}
	return true;
}

bool kh_signal_wait(hsa_signal_t signal, hsa_signal_value_t value, uint32_t timeout_ms)
{
	/* ROCr would spin: the process has used up its events, or has switched interrupts off. */
	if (!((const amd_signal_t *)signal.handle)->event_mailbox_ptr)
		return poll_signal(signal, value, timeout_ms);
	return rocr.hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, value + 1,
					      rocr.ticks_per_second / 1000 * timeout_ms,
					      HSA_WAIT_STATE_BLOCKED) <= value;
}
