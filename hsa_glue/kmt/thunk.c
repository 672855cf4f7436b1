// SPDX-License-Identifier: MIT
#include "hsa_glue/kmt/thunk.h"

#include <dlfcn.h>

#include "common/api.h"
#include "hsa_glue/lock.h"

#define OWN_COPY "libkfdprof-hsakmt.so." KFDPROF_BUILD_VERSION
#define SYSTEM_COPY "libhsakmt.so.1"

struct kmt_thunk thunk;

/*
 * Once started it stays so. Closing would free nothing, as the kernel keeps a process's GPU state
 * until it exits, and older versions cannot be started twice.
 */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *library;
static pid_t started_by;
static struct kmt_system system_properties;

/*
 * libhsakmt works out a queue's save area from tables of its own, and the kernel refuses, or the
 * GPU overruns, one that is too small. The library does not tell its version, so it is dated by
 * a call that is at least as new as its support for the GPU. A row holds up to the next row.
 */
static const struct {
	uint32_t first_target;
	const char *calls[2]; /* either will do */
	const char *why;
} requirements[] = {
	{ 0, { "hsaKmtOpenKFD" }, "" },
	{ 90400, { "hsaKmtGetAMDGPUDeviceHandle" }, "predates GPUs with several XCCs" },
	{ 90500, { "hsaKmtModelEnabled", "hsaKmtAisReadWriteFile" }, "is from before ROCm 7" },
	{ 100000, { "hsaKmtOpenKFD" }, "" },
	{ 110000, { "hsaKmtGetAMDGPUDeviceHandle" }, "predates this GPU's register file" },
	{ 120000, { "hsaKmtCreateQueueExt", "hsaKmtPcSamplingCreate" }, "predates this GPU" },
	{ 120500, { "hsaKmtHandleImport" }, "predates this GPU" },
};

static int check_age(void *candidate, const struct kfdprof_gpu_info *info,
		     struct kfdprof_error *error)
{
	size_t row = ARRAY_SIZE(requirements) - 1;
	Dl_info file;

	if (!dladdr(dlsym(candidate, "hsaKmtOpenKFD"), &file))
		return failure(error, -ELIBBAD, "the library given as libhsakmt is something else");
	while (requirements[row].first_target > info->target)
		row--;
	for (size_t i = 0; i < ARRAY_SIZE(requirements[row].calls); i++)
		if (requirements[row].calls[i] && dlsym(candidate, requirements[row].calls[i]))
			return 0;
	return failure(
		error, -ELIBBAD,
		"libhsakmt (%.200s) is too old for %s: it %s, so its queues' save areas would "
		"be too small; build kfdprof with ROCM_PATH at a newer ROCm, or name a newer "
		"one in KFDPROF_HSAKMT",
		file.dli_fname, info->target_name, requirements[row].why);
}

static int resolve(void *candidate, struct kfdprof_error *error)
{
#define CALL(name)                          \
	{                                   \
		#name, (void **)&thunk.name \
	}
	static const struct {
		const char *name;
		void **slot;
	} calls[] = {
		CALL(hsaKmtOpenKFD),
		CALL(hsaKmtAcquireSystemProperties),
		CALL(hsaKmtReleaseSystemProperties),
		CALL(hsaKmtGetNodeProperties),
		CALL(hsaKmtAllocMemory),
		CALL(hsaKmtFreeMemory),
		CALL(hsaKmtMapMemoryToGPUNodes),
		CALL(hsaKmtUnmapMemoryToGPU),
		CALL(hsaKmtCreateQueue),
		CALL(hsaKmtDestroyQueue),
	};

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		*calls[i].slot = dlsym(candidate, calls[i].name);
		if (!*calls[i].slot)
			return failure(error, -ELIBBAD, "libhsakmt lacks %s", calls[i].name);
	}
	return 0;
}

static int load_file(const char *path, const struct kfdprof_gpu_info *info,
		     struct kfdprof_error *error)
{
	void *candidate = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	int err;

	if (!candidate)
		return failure(error, -ELIBACC, "cannot load libhsakmt: %s", dlerror());
	err = check_age(candidate, info, error) ?: resolve(candidate, error);
	if (err)
		dlclose(candidate);
	else
		library = candidate;
	return err;
}

static int load(const struct kfdprof_gpu_info *info, struct kfdprof_error *error)
{
	const char *chosen = secure_getenv("KFDPROF_HSAKMT");
	char path[PATH_MAX] = OWN_COPY;
	Dl_info self;
	int err;

	if (chosen && *chosen)
		return load_file(chosen, info, error);
	if (dladdr(&thunk, &self))
		snprintf(path, sizeof(path), "%.*s" OWN_COPY,
			 (int)(basename(self.dli_fname) - self.dli_fname), self.dli_fname);
	err = load_file(path, info, error);
	if (err != -ELIBBAD)
		return err ? load_file(SYSTEM_COPY, info, error) : 0;
	/* If the system's is no better, the first refusal is the one to report. */
	return load_file(SYSTEM_COPY, info, NULL) ? err : 0;
}

static bool rocr_is_running(void)
{
	void *rocr = dlopen("libhsa-runtime64.so.1", RTLD_LAZY | RTLD_NOLOAD);
	int (*get_info)(int attribute, void *value);
	uint16_t version;
	bool running;

	if (!rocr)
		return false;
	get_info = dlsym(rocr, "hsa_system_get_info");
	running = get_info && !get_info(0, &version);
	dlclose(rocr);
	return running;
}

static int start(struct kfdprof_error *error)
{
	int status, err;

	if (rocr_is_running())
		return failure(error, -EBUSY,
			       "this process runs ROCr, so it must use ROCr's queues");
	status = thunk.hsaKmtOpenKFD();
	if (status && status != KMT_ALREADY_OPEN)
		return failure(error,
			       access("/dev/kfd", R_OK | W_OK) && errno == EACCES ? -EACCES
										  : -ENODEV,
			       "libhsakmt cannot open /dev/kfd (status %d)", status);
	/* A forked child would otherwise be given its parent's view, without apertures. */
	if (started_by)
		thunk.hsaKmtReleaseSystemProperties();
	err = thunk_call(error, hsaKmtAcquireSystemProperties, &system_properties);
	if (!err)
		started_by = getpid();
	return err;
}

/*
 * libhsakmt renumbers the nodes that it can open. Fields keep being inserted into its properties,
 * but this run of them has stayed together, and names one node.
 */
struct __attribute__((packed)) identity {
	uint16_t vendor_id;
	uint16_t device_id;
	uint32_t location_id;
	uint8_t memory_size_and_clocks[16];
	uint32_t render_minor;
};

static bool is_node(uint32_t node, const struct kfdprof_gpu_info *info)
{
	uint32_t properties[512] = { 0 };

	if (thunk.hsaKmtGetNodeProperties(node, properties))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(properties) / 2; i++) {
		struct identity here;

		memcpy(&here, &properties[i], sizeof(here));
		if (here.vendor_id == info->vendor_id && here.device_id == info->device_id &&
		    here.location_id == info->location_id &&
		    here.render_minor == info->render_minor)
			return true;
	}
	return false;
}

int kmt_thunk_open(const struct kfdprof_gpu *gpu, uint32_t *node, struct kfdprof_error *error)
{
	const struct kfdprof_gpu_info *info = kfdprof_gpu_info(gpu);
	int err;

	hold_lock(&lock);
	err = library ? check_age(library, info, error) : load(info, error);
	if (!err && started_by != getpid())
		err = start(error);
	if (err)
		return err;
	for (*node = 0; *node < system_properties.node_count; ++*node)
		if (is_node(*node, info))
			return 0;
	return failure(error, -ENODEV,
		       "libhsakmt does not list node %u; can /dev/dri/renderD%u be opened?",
		       info->node, info->render_minor);
}
