// SPDX-License-Identifier: MIT
/* Gathers the evidence about each GPU, and keeps the verdicts. */
#include "libkfdprof/kfd/firmware.h"
#include "libkfdprof/kfd/holds.h"
#include "libkfdprof/probe/features.h"
#include "libkfdprof/probe/verdict.h"

struct gpu_entry {
	struct kfdprof_gpu_report facts;
	struct kfdprof_verdict features[KP_FEATURE_COUNT];
};

struct kfdprof_report {
	const struct kfdprof *handle;
	struct kfdprof_driver_report driver;
	struct gpu_entry gpus[];
};

const char *kfdprof_status_name(enum kfdprof_status status)
{
	if (status == KFDPROF_STATUS_YES)
		return "yes";
	return status == KFDPROF_STATUS_NO ? "no" : "unknown";
}

static void describe_driver(const struct kfdprof *handle, const struct kp_inquiry *inquiry,
			    struct kfdprof_driver_report *report)
{
	const struct kp_driver *driver = &inquiry->driver;

	if (handle->captured) {
		kp_unknown(&report->access, "capture", "a captured topology does not tell");
	} else if (inquiry->access.code) {
		kp_explain_device(&report->access, "/dev/kfd", &inquiry->access);
	} else {
		kp_yes(&report->access, "/dev/kfd answers");
		report->kfd_major = driver->version.major;
		report->kfd_minor = driver->version.minor;
		report->dialect = driver->dialect ? driver->dialect->name : "none";
		report->profiler_request = driver->dialect ? driver->dialect->request : 0;
		report->profiler_version = driver->profiler_version;
	}
}

static void try_render_node(struct kp_evidence *evidence)
{
	struct kfdprof_verdict *access = &evidence->render_access;
	struct kfdprof_error error;
	auto_close int fd = kp_gpu_open_render_node(evidence->gpu, &error);
	char path[32];

	snprintf(path, sizeof(path), "/dev/dri/renderD%u", evidence->gpu->info.render_minor);
	if (evidence->gpu->handle->captured) {
		*access = *evidence->kfd_access;
	} else if (fd < 0) {
		kp_explain_device(access, path, &error);
		if (fd == -ENODEV)
			access->reason = "no_render_node";
	} else {
		kp_yes(access, "%s opens", path);
		evidence->turn_taken = kp_turn_is_taken(evidence->gpu, fd);
	}
}

/* A host sees a virtual function's parent; a guest has only the PCI id to go by. */
static bool is_virtual_function(const struct kfdprof_gpu *gpu)
{
	char text[32];

	return kp_is_virtual_function_id(gpu->info.device_id) ||
	       kp_gpu_read_pci(gpu, "physfn/vendor", text, sizeof(text)) >= 0;
}

static void describe_gpu(struct kp_evidence *evidence, struct gpu_entry *entry)
{
	entry->facts.sos_firmware = kp_firmware_sos(evidence->gpu);
	entry->facts.virtual_function = is_virtual_function(evidence->gpu);
	evidence->virtual_function = entry->facts.virtual_function;
	try_render_node(evidence);
	entry->facts.access = evidence->render_access;
	for (enum kfdprof_feature feature = 0; feature < KP_FEATURE_COUNT; feature++)
		kp_judge(evidence, feature, &entry->features[feature]);
}

int kfdprof_probe(struct kfdprof *handle, struct kfdprof_report **out, struct kfdprof_error *error)
{
	struct kp_inquiry *inquiry = kp_inquire(handle);
	struct kfdprof_report *report =
		calloc(1, sizeof(*report) + handle->gpu_count * sizeof(report->gpus[0]));

	if (!inquiry || !report) {
		kp_inquiry_free(inquiry);
		free(report);
		return no_memory(error);
	}
	report->handle = handle;
	describe_driver(handle, inquiry, &report->driver);
	for (size_t i = 0; i < handle->gpu_count; i++) {
		struct kp_evidence evidence = {
			.gpu = &handle->gpus[i],
			.inquiry = inquiry,
			.answers = &inquiry->gpus[i],
			.kfd_access = &report->driver.access,
		};

		describe_gpu(&evidence, &report->gpus[i]);
	}
	kp_inquiry_free(inquiry);
	*out = report;
	return 0;
}

void kfdprof_report_destroy(struct kfdprof_report *report)
{
	free(report);
}

const struct kfdprof_driver_report *kfdprof_report_driver(const struct kfdprof_report *report)
{
	return &report->driver;
}

static const struct gpu_entry *entry_of(const struct kfdprof_report *report,
					const struct kfdprof_gpu *gpu)
{
	return gpu->handle == report->handle ? &report->gpus[gpu - gpu->handle->gpus] : NULL;
}

const struct kfdprof_gpu_report *kfdprof_report_gpu(const struct kfdprof_report *report,
						    const struct kfdprof_gpu *gpu)
{
	const struct gpu_entry *entry = entry_of(report, gpu);

	return entry ? &entry->facts : NULL;
}

const struct kfdprof_verdict *kfdprof_report_feature(const struct kfdprof_report *report,
						     const struct kfdprof_gpu *gpu,
						     enum kfdprof_feature feature)
{
	const struct gpu_entry *entry = entry_of(report, gpu);

	return entry && kfdprof_feature_name(feature) ? &entry->features[feature] : NULL;
}
