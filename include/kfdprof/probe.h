/* SPDX-License-Identifier: MIT */
/*
 * What will work on each GPU, why not, and what to do about it. Probing changes nothing: the
 * driver is asked from a short-lived child, so the caller does not even come to hold /dev/kfd.
 */
#ifndef KFDPROF_PROBE_H
#define KFDPROF_PROBE_H

#include <kfdprof/sampler.h>

#ifdef __cplusplus
extern "C" {
#endif

enum kfdprof_feature {
	KFDPROF_FEATURE_LOCK,
	KFDPROF_FEATURE_PTL,
	KFDPROF_FEATURE_CU_MASK,
	KFDPROF_FEATURE_COUNTERS,
	KFDPROF_FEATURE_PC_HOST_TRAP,
	KFDPROF_FEATURE_PC_STOCHASTIC,
	KFDPROF_FEATURE_ATT,
	KFDPROF_FEATURE_SPM,
	KFDPROF_FEATURE_DISPATCH_LOG,
};

/** kfdprof_feature_name() - such as "pc_host_trap"; NULL past the last, so a loop can list them */
const char *kfdprof_feature_name(enum kfdprof_feature feature);

enum kfdprof_status {
	KFDPROF_STATUS_UNKNOWN,
	KFDPROF_STATUS_NO,
	KFDPROF_STATUS_YES,
};

/** kfdprof_status_name() - "unknown", "no" or "yes" */
const char *kfdprof_status_name(enum kfdprof_status status);

/* The structs below are owned by their report, and grow at the end. */

struct kfdprof_verdict {
	enum kfdprof_status status;
	/* NULL for yes. A name from <kfdprof/error.h>, "no_render_node", "no_data" or "capture". */
	const char *reason;
	char detail[512];
	char fix[256]; /* empty if there is nothing to do; a yes may have one too */
};

struct kfdprof_driver_report {
	struct kfdprof_verdict access; /* whether /dev/kfd answers; if not, the rest is 0 */
	uint32_t kfd_major;
	uint32_t kfd_minor;
	const char *dialect; /* of the PROFILER request: "mainline", "dkms" or "none" */
	uint32_t profiler_request;
	uint32_t profiler_version;
};

struct kfdprof_gpu_report {
	struct kfdprof_verdict access; /* whether the render node opens */
	uint32_t sos_firmware;	       /* 0 if unknown */
	bool virtual_function;	       /* recognised as an SR-IOV function */
};

struct kfdprof_report;

/**
 * kfdprof_probe() - take a snapshot of every feature of every GPU
 * @handle: borrowed; must outlive the report
 * @out: release with kfdprof_report_destroy()
 *
 * Forks once, unless the topology is a capture, so the caller may get a SIGCHLD.
 *
 * Return: 0, whatever was found; -ENOMEM.
 */
int kfdprof_probe(struct kfdprof *handle, struct kfdprof_report **out, struct kfdprof_error *error);

/** kfdprof_report_destroy() - NULL is harmless */
void kfdprof_report_destroy(struct kfdprof_report *report);

const struct kfdprof_driver_report *kfdprof_report_driver(const struct kfdprof_report *report);

/* These return NULL for a GPU of another handle, or for a feature that this library lacks. */
const struct kfdprof_gpu_report *kfdprof_report_gpu(const struct kfdprof_report *report,
						    const struct kfdprof_gpu *gpu);
const struct kfdprof_verdict *kfdprof_report_feature(const struct kfdprof_report *report,
						     const struct kfdprof_gpu *gpu,
						     enum kfdprof_feature feature);

#ifdef __cplusplus
}
#endif
#endif
